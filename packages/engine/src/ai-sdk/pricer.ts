import type { LanguageModelV3CallOptions, LanguageModelV3Usage } from "@ai-sdk/provider";
import { cacheWriteRateOf, costNanoUsdOf, NANO_USD_PER_TOKEN } from "../cost.js";
import type { Assignment } from "../engine.js";
import { ModelFailure } from "../model-failure.js";
import { formatNanoUsd } from "../money.js";
import { findPrice } from "../price.js";
import type { Price } from "../providers.js";
import type { Connection } from "./connect.js";
import { boundPromptTokens } from "./token-bound.js";
import { readBilledNanoUsd, readUsage } from "./usage.js";

/** With less room than this, a model can write neither a script nor a report. */
const MIN_OUTPUT_TOKENS = 100;

/** The most that one request can cost. */
export interface Quote {
  /** Null if the model has no known price. */
  boundNanoUsd: number | null;
  maxOutputTokens: number;
  /** The output limit is below what was asked for. */
  isLowered: boolean;
  /** The ceiling on the input that its text alone gives. */
  textTokens: number;
}

/** Prices one model's requests, and learns from each answer what the text could not tell. */
export class Pricer {
  /**
   * What to add to the text's ceiling to reach the provider's last count. It is negative as a
   * rule, so that only the part of a conversation that is new is overestimated.
   */
  correctionTokens: number;

  /** How far the provider's own figure has been above the known price. */
  private markup = 1;
  private lastCostNanoUsd = 0;

  constructor(
    private readonly connection: Connection,
    private readonly assignment: Pick<Assignment, "meter" | "prices">,
    hiddenTokens: number,
  ) {
    this.correctionTokens = hiddenTokens;
  }

  /** Lowers the output limit until the request fits in the budget, and throws if it cannot. */
  async quote(request: LanguageModelV3CallOptions): Promise<Quote> {
    const { maxOutputTokens: wantedOutputTokens = MIN_OUTPUT_TOKENS } = request;
    const textTokens = boundPromptTokens(request);
    const inputTokens = textTokens + this.correctionTokens;
    const price = await this.priceAt(inputTokens);

    if (!price) {
      this.admitUnpriced();

      return {
        boundNanoUsd: null,
        maxOutputTokens: wantedOutputTokens,
        isLowered: false,
        textTokens,
      };
    }

    const inputNanoUsd = Math.ceil(inputTokens * this.toNanoUsd(this.worstInputRate(price)));
    const perOutputNanoUsd = this.toNanoUsd(price.output);
    const boundOf = (tokens: number) => inputNanoUsd + Math.ceil(tokens * perOutputNanoUsd);

    const spareNanoUsd = this.requireFunds(boundOf(MIN_OUTPUT_TOKENS)) - inputNanoUsd;
    const affordable = perOutputNanoUsd > 0 ? spareNanoUsd / perOutputNanoUsd : Infinity;
    const maxOutputTokens = Math.min(wantedOutputTokens, Math.floor(affordable));

    return {
      boundNanoUsd: boundOf(maxOutputTokens),
      maxOutputTokens,
      isLowered: maxOutputTokens < wantedOutputTokens,
      textTokens,
    };
  }

  /** What an answered request cost. One that reports no usage stays at its bound. */
  async settle(quote: Quote, reported: LanguageModelV3Usage): Promise<number | null> {
    const usage = readUsage(reported);
    const billedNanoUsd = readBilledNanoUsd(reported);

    if (usage.inputTokens === 0) {
      return billedNanoUsd ?? quote.boundNanoUsd;
    }

    // Reasoning goes back to the model sealed, where its size cannot be seen.
    this.correctionTokens = usage.inputTokens + usage.reasoningTokens - quote.textTokens;

    const price = await this.priceAt(usage.inputTokens);
    const outputTokens = usage.outputTokens || this.uncountedOutput(reported, quote);
    const listedNanoUsd = price && costNanoUsdOf({ ...usage, outputTokens }, price);

    if (billedNanoUsd && listedNanoUsd) {
      this.markup = Math.max(this.markup, billedNanoUsd / listedNanoUsd);
    }

    this.lastCostNanoUsd = billedNanoUsd ?? listedNanoUsd ?? 0;

    return billedNanoUsd ?? listedNanoUsd ?? null;
  }

  private uncountedOutput(reported: LanguageModelV3Usage, quote: Quote): number {
    return reported.outputTokens.total === undefined ? quote.maxOutputTokens : 0;
  }

  private admitUnpriced(): void {
    const { model } = this.connection.priced;

    if (this.assignment.meter.needsPrice) {
      throw new ModelFailure(
        "failed",
        `${model} has no known price, so its budget cannot be kept. Check model, or add its price ` +
          `in USD per million tokens: prices: { ${JSON.stringify(model)}: { input: 3, output: 15 } }.`,
      );
    }

    // If the provider bills by itself, its last figure is the only guide to the next.
    this.requireFunds(this.lastCostNanoUsd);
  }

  /** Gives what remains of the budget. */
  private requireFunds(neededNanoUsd: number): number {
    const remainingNanoUsd = Math.max(0, this.assignment.meter.remainingNanoUsd());

    if (neededNanoUsd > remainingNanoUsd) {
      throw new ModelFailure(
        "out_of_budget",
        `Out of budget: the next call to ${this.connection.priced.model} could cost ` +
          `${formatNanoUsd(neededNanoUsd)}, and ${formatNanoUsd(remainingNanoUsd)} is left.`,
      );
    }

    return remainingNanoUsd;
  }

  /** A cache can miss, and then the whole input is written to it again. */
  private worstInputRate(price: Price): number {
    const mayWrite = this.connection.marksCache || price.cacheWrite !== undefined;

    return Math.max(price.input, mayWrite ? cacheWriteRateOf(price) : 0);
  }

  private toNanoUsd(usdPerMillion: number): number {
    return usdPerMillion * NANO_USD_PER_TOKEN * this.markup;
  }

  private priceAt(inputTokens: number): Promise<Price | undefined> {
    return findPrice(this.connection.priced, this.assignment.prices, inputTokens);
  }
}

import type { LanguageModelV3GenerateResult, LanguageModelV3Message } from "@ai-sdk/provider";
import { MINUTE_MS, SECOND_MS } from "../clock.js";
import { NO_USAGE } from "../cost.js";
import type { Assignment } from "../engine.js";
import { LUA_TOOL } from "../lua-tool.js";
import { ModelFailure } from "../model-failure.js";
import { type Diagnosis, diagnose } from "./diagnose.js";
import { Pricer, type Quote } from "./pricer.js";
import type { Connection } from "./providers.js";
import { readUsage } from "./usage.js";

const DEFAULT_TEMPERATURE = 0.2;
const MAX_OUTPUT_TOKENS = 8192;
const SMALLEST_OUTPUT_LIMIT = 1024;
const BACK_OFF_MS = [SECOND_MS, 2 * SECOND_MS, 4 * SECOND_MS];
const MAX_RETRY_AFTER_MS = MINUTE_MS;

/** Never "required": llama.cpp then forbids a model that has begun in prose to stop. */
export type ToolUse = "auto" | "none";

export interface Answer {
  content: LanguageModelV3GenerateResult["content"];
  /** What stopped it short, if anything did. */
  cutBy?: "budget" | "length";
}

/** Calls one model. Every request that it sends, a retry included, is bounded and booked first. */
export class Caller {
  readonly pricer: Pricer;

  private temperature: number | undefined;
  private outputLimit = MAX_OUTPUT_TOKENS;

  constructor(
    private readonly connection: Connection,
    private readonly assignment: Assignment,
    hiddenTokens: number,
  ) {
    this.pricer = new Pricer(connection, assignment, hiddenTokens);
    this.temperature = assignment.temperature ?? DEFAULT_TEMPERATURE;
  }

  get modelName(): string {
    return this.connection.priced.model;
  }

  /** Throws a `ModelFailure` once retries are of no use, or the signal's reason. */
  async call(prompt: LanguageModelV3Message[], toolUse: ToolUse): Promise<Answer> {
    const { signal, emit, sleep } = this.assignment;
    const backOffsMs = [...BACK_OFF_MS];
    let outage: Diagnosis | undefined;

    for (;;) {
      signal.throwIfAborted();

      const quote = await this.quote(prompt, outage);
      const outcome = await this.send(prompt, toolUse, quote);

      if ("content" in outcome) {
        return outcome;
      }

      signal.throwIfAborted();

      if (this.adaptTo(outcome)) {
        continue;
      }

      const delayMs = Math.max(backOffsMs.shift() ?? Infinity, outcome.retryAfterMs ?? 0);

      if (!outcome.transient || delayMs > MAX_RETRY_AFTER_MS) {
        throw new ModelFailure(outcome.transient ? "unavailable" : "failed", outcome.message);
      }

      outage = outcome;
      emit({ type: "notice", text: `${outage.message} Retrying in ${delayMs / SECOND_MS} s.` });
      await sleep(delayMs, signal);
    }
  }

  /** When failed requests have used up the money, the outage is what the owner must hear of. */
  private async quote(prompt: LanguageModelV3Message[], outage?: Diagnosis): Promise<Quote> {
    try {
      return await this.pricer.quote(prompt, this.outputLimit);
    } catch (error) {
      throw outage && error instanceof ModelFailure
        ? new ModelFailure("unavailable", `${outage.message} ${error.message}`)
        : error;
    }
  }

  private async send(
    prompt: LanguageModelV3Message[],
    toolUse: ToolUse,
    quote: Quote,
  ): Promise<Answer | Diagnosis> {
    const { model, priced, providerOptions } = this.connection;
    const { meter, mask, signal } = this.assignment;

    const booking = await meter.open(priced.model, quote.boundNanoUsd);

    if (signal.aborted) {
      await booking.close(0, NO_USAGE);
      throw signal.reason;
    }

    let result: LanguageModelV3GenerateResult;

    try {
      const request = () =>
        model.doGenerate({
          prompt: this.connection.marksCache ? markForCache(prompt) : prompt,
          tools: [{ type: "function", ...LUA_TOOL }],
          toolChoice: { type: toolUse },
          maxOutputTokens: quote.maxOutputTokens,
          temperature: this.temperature,
          providerOptions,
          abortSignal: signal,
        });

      result = await unlessAborted(request, signal);
    } catch (error) {
      const diagnosis = diagnose(error, this.connection, mask);
      await booking.close(diagnosis.free ? 0 : quote.boundNanoUsd, NO_USAGE);

      return diagnosis;
    }

    await booking.close(await this.pricer.settle(quote, result.usage), readUsage(result.usage));

    return this.judge(result, quote);
  }

  private judge(result: LanguageModelV3GenerateResult, quote: Quote): Answer | Diagnosis {
    const { unified, raw } = result.finishReason;

    if (unified === "error" || raw === "error" || unified === "content-filter") {
      return {
        message: `${this.modelName} broke off its answer (${raw ?? unified}).`,
        free: false,
        transient: unified !== "content-filter",
      };
    }

    const limit = quote.maxOutputTokens < this.outputLimit ? "budget" : "length";

    return { content: result.content, cutBy: unified === "length" ? limit : undefined };
  }

  /** Gives up a setting that the model has just refused. False if there is none to give up. */
  private adaptTo({ status, message }: Diagnosis): boolean {
    if (status !== 400 && status !== 422) {
      return false;
    }

    if (this.temperature !== undefined && /temperature/i.test(message)) {
      this.temperature = undefined;
      return true;
    }

    if (
      this.outputLimit > SMALLEST_OUTPUT_LIMIT &&
      /max_?\w*tokens|context length/i.test(message)
    ) {
      this.outputLimit /= 2;
      return true;
    }

    return false;
  }
}

/** The system prompt is shared between runs, and the rest by the next turn of this one. */
function markForCache(prompt: LanguageModelV3Message[]): LanguageModelV3Message[] {
  const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };

  return prompt.map((message, index) =>
    index === 0 || index === prompt.length - 1 ? { ...message, providerOptions } : message,
  );
}

/** An embedder's model may ignore the signal. */
function unlessAborted<Value>(
  start: () => PromiseLike<Value>,
  signal: AbortSignal,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);

    signal.addEventListener("abort", abort, { once: true });

    Promise.resolve(start())
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

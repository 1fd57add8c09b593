import type { LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import type { LanguageModelMiddleware } from "ai";
import { MINUTE_MS, SECOND_MS } from "../clock.js";
import type { Assignment } from "../engine.js";
import { ModelFailure } from "../model-failure.js";
import type { Connection } from "./connect.js";
import { type Diagnosis, diagnoseAnswer, RequestFailure } from "./diagnose.js";
import { RequestSettings } from "./request-settings.js";

const BACK_OFF_MS = [SECOND_MS, 2 * SECOND_MS, 4 * SECOND_MS];
const MAX_RETRY_AFTER_MS = MINUTE_MS;

/**
 * Sends a request again: at once without what the server has refused, or after a wait if the
 * failure may pass. The SDK's own retries know neither, nor a 200 that holds a failure.
 * Throws a `ModelFailure` once retries are of no use, or the signal's reason.
 */
export function retryMiddleware(
  connection: Connection,
  { temperature, signal, emit, sleep }: Assignment,
): LanguageModelMiddleware {
  const name = connection.priced.model;
  const settings = new RequestSettings(connection, temperature);

  return {
    specificationVersion: "v3",

    async wrapGenerate({ model, params }) {
      const backOffsMs = [...BACK_OFF_MS];
      let outage: Diagnosis | undefined;

      for (;;) {
        signal.throwIfAborted();

        const outcome = await outcomeOf(model.doGenerate(settings.applyTo(params)), name, outage);

        if ("content" in outcome) {
          return outcome;
        }

        signal.throwIfAborted();

        if (await connection.switchApi(outcome)) {
          emit({ type: "notice", text: `${name} answered ${outcome.status}. Trying another API.` });
          continue;
        }

        if (settings.giveUpRefused(outcome)) {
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
    },
  };
}

async function outcomeOf(
  request: PromiseLike<LanguageModelV3GenerateResult>,
  modelName: string,
  outage: Diagnosis | undefined,
): Promise<LanguageModelV3GenerateResult | Diagnosis> {
  try {
    const result = await request;

    return diagnoseAnswer(result, modelName) ?? result;
  } catch (error) {
    if (error instanceof RequestFailure) {
      return error.diagnosis;
    }

    // When failed requests have used up the money, the outage is what the owner must hear of.
    throw outage && error instanceof ModelFailure
      ? new ModelFailure("unavailable", `${outage.message} ${error.message}`)
      : error;
  }
}

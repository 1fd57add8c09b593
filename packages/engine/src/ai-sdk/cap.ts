import type { LanguageModelV3GenerateResult } from "@ai-sdk/provider";
import type { LanguageModelMiddleware } from "ai";
import { NO_USAGE } from "../cost.js";
import type { Assignment } from "../engine.js";
import type { Connection } from "./connect.js";
import { diagnose, RequestFailure } from "./diagnose.js";
import type { Pricer } from "./pricer.js";
import { readUsage } from "./usage.js";

/** The raw finish reason of an answer that met an output limit which was lowered to fit. */
export const CUT_BY_BUDGET = "budget";

/**
 * Bounds and books each request before it leaves. It is the innermost middleware, so that it sees
 * retries too. Throws a `ModelFailure` if the request does not fit, a `RequestFailure` if it fails.
 */
export function capMiddleware(
  connection: Connection,
  pricer: Pricer,
  { meter, mask, signal }: Pick<Assignment, "meter" | "mask" | "signal">,
): LanguageModelMiddleware {
  return {
    specificationVersion: "v3",

    async wrapGenerate({ model, params }) {
      const quote = await pricer.quote(params);
      const { boundNanoUsd, maxOutputTokens } = quote;
      const booking = await meter.open(connection.priced.model, boundNanoUsd);

      if (signal.aborted) {
        await booking.close(0, NO_USAGE);
        throw signal.reason;
      }

      let result: LanguageModelV3GenerateResult;

      try {
        result = await unlessAborted(
          () => model.doGenerate({ ...params, maxOutputTokens }),
          signal,
        );
      } catch (error) {
        const diagnosis = diagnose(error, connection, mask);

        await booking.close(diagnosis.free ? 0 : boundNanoUsd, NO_USAGE);
        throw new RequestFailure(diagnosis);
      }

      await booking.close(await pricer.settle(quote, result.usage), readUsage(result.usage));

      const isCut = result.finishReason.unified === "length" && quote.isLowered;

      return isCut
        ? { ...result, finishReason: { unified: "length", raw: CUT_BY_BUDGET } }
        : result;
    },
  };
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

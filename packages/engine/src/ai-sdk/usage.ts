import type { LanguageModelV3Usage } from "@ai-sdk/provider";
import type { Usage } from "../engine.js";
import { toNanoUsd } from "../money.js";

export function readUsage({ inputTokens, outputTokens }: LanguageModelV3Usage): Usage {
  const reasoningTokens = countOf(outputTokens.reasoning);
  const writtenTokens = countOf(outputTokens.total);

  return {
    inputTokens: countOf(inputTokens.total),
    // A total that is below the reasoning alone has left it out.
    outputTokens: writtenTokens < reasoningTokens ? writtenTokens + reasoningTokens : writtenTokens,
    cacheReadTokens: countOf(inputTokens.cacheRead),
    cacheWriteTokens: countOf(inputTokens.cacheWrite),
    reasoningTokens,
  };
}

interface Bill {
  cost?: unknown;
  is_byok?: unknown;
  cost_details?: { upstream_inference_cost?: unknown } | null;
}

/** The provider's own figure, as OpenRouter gives it. */
export function readBilledNanoUsd({ raw }: LanguageModelV3Usage): number | undefined {
  const bill: Bill = raw ?? {};

  if (!isAmount(bill.cost)) {
    return undefined;
  }

  // With the owner's own key for the upstream provider, `cost` is only OpenRouter's fee.
  const upstream = bill.is_byok === false ? 0 : bill.cost_details?.upstream_inference_cost;

  return toNanoUsd(bill.cost + (isAmount(upstream) ? upstream : 0));
}

function countOf(tokens: number | undefined): number {
  return isAmount(tokens) ? Math.ceil(tokens) : 0;
}

function isAmount(value: unknown): value is number {
  return typeof value === "number" && Number.isFinite(value) && value >= 0;
}

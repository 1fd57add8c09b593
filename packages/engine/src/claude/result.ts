import { NO_USAGE } from "../cost.js";
import type { Usage } from "../engine.js";
import { toNanoUsd } from "../money.js";
import type { Stop } from "../stops.js";
import type { ClaudeResult } from "./output.js";

const LOGIN_REMEDY =
  "Run `claude` once to log in, or set ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN.";

const NOT_LOGGED_IN = /not logged in|\/login|failed to authenticate/i;

/** Failures that come without a status: the network, or a subscription's allowance. */
const PASSING = /API Error|connect|timed out|overloaded|limit/i;

/** `success` says only that the CLI ended in order: it can carry `is_error`. */
export function stopOf(result: ClaudeResult): Stop {
  const { subtype, is_error, api_error_status: status } = result;

  if (subtype === "error_max_turns") {
    return { ending: "out_of_steps" };
  }

  if (subtype === "error_max_budget_usd") {
    return { ending: "out_of_budget", error: "Out of budget: claude stopped on crossing its cap." };
  }

  if (subtype === "success" && !is_error) {
    return { ending: "finished" };
  }

  const reason = (result.errors.join("; ") || result.result || subtype).replace(/\.$/, "");

  if (NOT_LOGGED_IN.test(reason)) {
    return { ending: "failed", error: `claude failed: ${reason}. ${LOGIN_REMEDY}` };
  }

  const mayPass = status ? status >= 500 || status === 429 : PASSING.test(reason);

  return { ending: mayPass ? "unavailable" : "failed", error: `claude failed: ${reason}.` };
}

/** The cost of this run alone: a resumed conversation's total includes its earlier turns. */
export function costNanoUsdOf(result: ClaudeResult, earlierNanoUsd: number): number {
  const totalNanoUsd = toNanoUsd(result.total_cost_usd);

  return totalNanoUsd >= earlierNanoUsd ? totalNanoUsd - earlierNanoUsd : totalNanoUsd;
}

/** `usage` leaves out subagents and a turn that crosses the cap, so it is the last resort. */
export function usageOf(result: ClaudeResult, isResumed: boolean): Usage {
  const byModel = result.model_usage_since_last_result ?? (isResumed ? {} : result.modelUsage);
  const parts = Object.values(byModel ?? {});

  if (parts.length === 0 && result.usage) {
    parts.push({
      inputTokens: result.usage.input_tokens,
      outputTokens: result.usage.output_tokens,
      cacheReadInputTokens: result.usage.cache_read_input_tokens,
      cacheCreationInputTokens: result.usage.cache_creation_input_tokens,
      thinkingTokens: 0,
    });
  }

  const usage = { ...NO_USAGE };

  for (const part of parts) {
    usage.inputTokens +=
      part.inputTokens + part.cacheReadInputTokens + part.cacheCreationInputTokens;
    usage.outputTokens += part.outputTokens;
    usage.cacheReadTokens += part.cacheReadInputTokens;
    usage.cacheWriteTokens += part.cacheCreationInputTokens;
    usage.reasoningTokens += part.thinkingTokens;
  }

  return usage;
}

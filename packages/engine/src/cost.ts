import type { Usage } from "./engine.js";
import type { Price } from "./providers.js";

/** A price of $1 per million tokens is this many billionths of a dollar per token. */
export const NANO_USD_PER_TOKEN = 1000;

/** What providers that charge for writing to their cache add, where the price does not say. */
const CACHE_WRITE_PREMIUM = 1.25;

export const NO_USAGE: Usage = {
  inputTokens: 0,
  outputTokens: 0,
  cacheReadTokens: 0,
  cacheWriteTokens: 0,
  reasoningTokens: 0,
};

export function cacheWriteRateOf(price: Price): number {
  return price.cacheWrite ?? price.input * CACHE_WRITE_PREMIUM;
}

export function costNanoUsdOf(usage: Usage, price: Price): number {
  const { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens } = usage;
  const freshTokens = Math.max(0, inputTokens - cacheReadTokens - cacheWriteTokens);

  const cost =
    freshTokens * price.input +
    cacheReadTokens * (price.cacheRead ?? price.input) +
    cacheWriteTokens * cacheWriteRateOf(price) +
    outputTokens * price.output;

  return Math.round(cost * NANO_USD_PER_TOKEN);
}

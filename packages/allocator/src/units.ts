export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const NANO_PER_USD = 1e9;

/** Money is counted in whole billionths of a dollar, so three runs of $0.10 fit in $0.30. */
export function toNano(usd: number): number {
  return Math.round(usd * NANO_PER_USD);
}

export function toUsd(nanoUsd: number): number {
  return nanoUsd / NANO_PER_USD;
}

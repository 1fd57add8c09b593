const NANO_PER_USD = 1e9;

/** Money is added and compared in whole billionths of a dollar, so that sums are exact. */
export function toNanoUsd(usd: number): number {
  return Math.round(usd * NANO_PER_USD);
}

export function toUsd(nanoUsd: number): number {
  return nanoUsd / NANO_PER_USD;
}

export function formatNanoUsd(nanoUsd: number): string {
  return `$${toUsd(nanoUsd).toFixed(4)}`;
}

export function formatUsd(usd: number | null): string {
  return usd === null ? "cost unknown" : formatNanoUsd(toNanoUsd(usd));
}

/** An unknown cost is never shown as zero. */
export function costOf(spend: { costNanoUsd: number; hasUnknownCost: boolean }): number | null {
  return spend.hasUnknownCost ? null : toUsd(spend.costNanoUsd);
}

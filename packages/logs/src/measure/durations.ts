/** How many requests took about so many milliseconds. Add two to merge them. */
export type Durations = Record<string, number>;

/** Each bin is a tenth wider than the one before, so a percentile is off by 5% at most. */
const GROWTH = 1.1;
const LOG_GROWTH = Math.log(GROWTH);
const MAX_MS = 3_600_000;

export function binOf(durationMs: number): number {
  return Math.round(Math.log(Math.min(Math.max(durationMs, 1), MAX_MS)) / LOG_GROWTH);
}

export function millisecondsOf(bin: number): number {
  return Number((GROWTH ** bin).toPrecision(3));
}

/** The duration that `share` (0 to 1) of the requests stayed within. Absent if none was logged. */
export function percentileOf(durations: Durations, share: number): number | undefined {
  const bins = Object.entries(durations).sort(([left], [right]) => Number(left) - Number(right));
  let left = share * bins.reduce((total, [, count]) => total + count, 0);

  for (const [milliseconds, count] of bins) {
    left -= count;

    if (left <= 0) {
      return Number(milliseconds);
    }
  }

  return undefined;
}

import type { RouteCounts } from "@watch/logs";
import { z } from "zod";

const tally = z.record(z.string(), z.number());

export const countsSchema = z.object({ count: z.number(), statuses: tally, durations: tally });

export const NO_REQUESTS: RouteCounts = { count: 0, statuses: {}, durations: {} };

function addTo(sums: Record<string, number>, more: Record<string, number>): void {
  for (const key in more) {
    sums[key] = (sums[key] ?? 0) + (more[key] ?? 0);
  }
}

export function sumRequests(all: readonly RouteCounts[]): RouteCounts {
  const sum: RouteCounts = { count: 0, statuses: {}, durations: {} };

  for (const { count, statuses, durations } of all) {
    sum.count += count;
    addTo(sum.statuses, statuses);
    addTo(sum.durations, durations);
  }

  return sum;
}

/** Sums the counts whose key, a status or a duration, lies from `least` to `most`. */
export function countBetween(
  counts: Record<string, number>,
  least: number,
  most = Number.POSITIVE_INFINITY,
): number {
  let sum = 0;

  for (const key in counts) {
    sum += Number(key) >= least && Number(key) <= most ? (counts[key] ?? 0) : 0;
  }

  return sum;
}

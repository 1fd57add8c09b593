import type { TrackRecord } from "./track-record.js";
import { toUsd } from "./units.js";

/** Keeps the score of a free agent finite. */
const MIN_COST_USD = 0.0001;

/**
 * What a run is hoped to bring, from 0 to 1: the record so far, which starts at one half, plus the
 * benefit of the doubt. A rating shrinks the doubt; the ceiling of 1 is what guarantees that a
 * useful one always adds more than that takes away.
 */
export function hopedValue(record: TrackRecord, allJudged: number, exploration: number): number {
  const evidence = 2 + record.judged;
  const mean = (1 + record.useful - record.harmful) / evidence;
  const doubt = exploration * Math.sqrt(Math.log(allJudged + 2) / evidence);

  return Math.min(1, Math.max(0, mean + doubt));
}

export function scoreOf(weight: number, value: number, costNano: number): number {
  return (weight * value) / Math.max(toUsd(costNano), MIN_COST_USD);
}

import type { Evidence, TrackRecord } from "./track-record.js";
import { toUsd } from "./units.js";

/** What is assumed of an agent without a record. It weighs as much as one rating. */
const UNTRIED_VALUE = 1 / 3;

/** How many of the latest ratings weigh as much as the whole record. */
const RECORD_WEIGHT = 10;

/** Keeps the score of a free agent finite. */
const MIN_COST_USD = 0.0001;

/** The mean outcome (useful 1, harmful -1, else 0), with a belief that counts as `weight` runs. */
function meanOutcome(evidence: Evidence, belief: number, weight: number): number {
  return (belief * weight + evidence.useful - evidence.harmful) / (weight + evidence.judged);
}

/** What the next run is hoped to bring, from 0 to 1. */
export function hopedValue({ faded, latest }: TrackRecord, exploration: number): number {
  const doubt = exploration / Math.sqrt(1 + faded.judged);

  // A rating shrinks the doubt. Under this ceiling a useful one always adds more than that takes.
  const onRecord = Math.min(1, meanOutcome(faded, UNTRIED_VALUE, 1) + doubt);

  // A busy agent has enough ratings to show a change within days. A rare one keeps its record.
  return Math.max(0, meanOutcome(latest, onRecord, RECORD_WEIGHT));
}

export function scoreOf(weight: number, value: number, costNano: number): number {
  return (weight * value) / Math.max(toUsd(costNano), MIN_COST_USD);
}

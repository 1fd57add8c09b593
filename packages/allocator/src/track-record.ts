import type { AgentDay, AllocationInput } from "./types.js";
import { DAY_MS, HOUR_MS, toNano } from "./units.js";

const HALF_LIFE_MS = 7 * DAY_MS;
export const HARM_MEMORY_DAYS = 30;

/** The day on which the clocks go back. */
const LONGEST_DAY_MS = 25 * HOUR_MS;

/** With weights in such steps and costs in whole millionths, sums are exact in any order. */
const WEIGHT_STEPS = 2 ** 16;
const MICRO_PER_USD = 1e6;

export interface TrackRecord {
  /** Faded by age, like `harmful` and `judged`. */
  useful: number;
  harmful: number;
  /** Ratings and errors. */
  judged: number;
  /** Per run that did not fail, so that failing early never looks cheap. */
  meanCostNano: number | undefined;
  recentHarms: number;
  /** Runs that apply to the present prompt. */
  runs: number;
  runsBeforeToday: number;
  /** The start of the last day before today on which it ran. */
  lastEarlierDay: number;
  hasRunToday: boolean;
  spentTodayNano: number;
}

function inSteps(weight: number): number {
  return Math.ceil(weight * WEIGHT_STEPS) / WEIGHT_STEPS;
}

export function summarize(
  days: readonly AgentDay[],
  { now, dayEnd }: AllocationInput,
): TrackRecord {
  const record: TrackRecord = {
    useful: 0,
    harmful: 0,
    judged: 0,
    meanCostNano: undefined,
    recentHarms: 0,
    runs: 0,
    runsBeforeToday: 0,
    lastEarlierDay: Number.NEGATIVE_INFINITY,
    hasRunToday: false,
    spentTodayNano: 0,
  };

  let costMicro = 0;
  let completed = 0;

  for (const day of days) {
    const { start, useful, neutral, harmful, errors = 0, quiet = 0, relevance = 1 } = day;
    const ageMs = Math.max(0, now - start);
    const share = inSteps(relevance);
    const weight = inSteps(relevance * Math.exp((-Math.LN2 * ageMs) / HALF_LIFE_MS));
    const judged = useful + neutral + harmful + errors;
    const runs = Math.max(day.runs, judged + quiet);

    record.useful += weight * useful;
    record.harmful += weight * harmful;
    record.judged += weight * judged;
    record.runs += share * runs;
    costMicro += weight * Math.round(day.cost * MICRO_PER_USD);
    completed += weight * (runs - errors);

    if (ageMs < HARM_MEMORY_DAYS * DAY_MS) {
      record.recentHarms += share * harmful;
    }

    if (start >= dayEnd - LONGEST_DAY_MS) {
      record.hasRunToday ||= runs > 0;
      record.spentTodayNano += toNano(day.cost);
    } else if (runs > 0) {
      record.runsBeforeToday += share * runs;
      record.lastEarlierDay = Math.max(record.lastEarlierDay, start);
    }
  }

  if (completed > 0) {
    record.meanCostNano = toNano(costMicro / completed / MICRO_PER_USD);
  }

  return record;
}

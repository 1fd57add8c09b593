import type { AgentDay, AllocationInput } from "./types.js";
import { DAY_MS, HOUR_MS, toNano } from "./units.js";

const HALF_LIFE_MS = 7 * DAY_MS;
export const HARM_MEMORY_DAYS = 14;

/** The day on which the clocks go back. */
const LONGEST_DAY_MS = 25 * HOUR_MS;

/** With weights in such steps and costs in whole millionths, sums are exact in any order. */
const WEIGHT_STEPS = 2 ** 16;
const MICRO_PER_USD = 1e6;

/** Weighted counts of runs. */
export class Evidence {
  useful = 0;
  harmful = 0;
  /** Ratings and errors. */
  judged = 0;

  add(day: AgentDay, weight: number): void {
    this.useful += weight * day.useful;
    this.harmful += weight * day.harmful;
    this.judged += weight * judgedOn(day);
  }
}

function judgedOn({ useful, neutral, harmful, errors = 0 }: AgentDay): number {
  return useful + neutral + harmful + errors;
}

function inSteps(weight: number): number {
  return Math.ceil(weight * WEIGHT_STEPS) / WEIGHT_STEPS;
}

/** What an agent's days add up to. Each row counts as far as it is relevant. */
export class TrackRecord {
  readonly lifetime = new Evidence();
  /** Loses half its weight in a week. */
  readonly faded = new Evidence();
  /** Fades four times as fast. */
  readonly latest = new Evidence();
  recentHarms = 0;
  runs = 0;
  runsBeforeToday = 0;
  /** The start of the last day before today on which it ran. */
  lastEarlierDay = Number.NEGATIVE_INFINITY;
  hasRunToday = false;
  spentTodayNano = 0;

  #fadedCostMicro = 0;
  #fadedCompletedRuns = 0;

  constructor(days: readonly AgentDay[], { now, dayEnd }: AllocationInput) {
    for (const day of days) {
      this.#add(day, Math.max(0, now - day.start), day.start >= dayEnd - LONGEST_DAY_MS);
    }
  }

  /** Per run that did not fail, so that failing early never looks cheap. */
  get meanCostNano(): number | undefined {
    return this.#fadedCompletedRuns > 0
      ? toNano(this.#fadedCostMicro / this.#fadedCompletedRuns / MICRO_PER_USD)
      : undefined;
  }

  #add(day: AgentDay, ageMs: number, isToday: boolean): void {
    const { errors = 0, quiet = 0, relevance = 1 } = day;
    const runs = Math.max(day.runs, judgedOn(day) + quiet);
    const fade = Math.exp((-Math.LN2 * ageMs) / HALF_LIFE_MS);
    const share = inSteps(relevance);
    const fadedShare = inSteps(relevance * fade);

    this.lifetime.add(day, share);
    this.faded.add(day, fadedShare);
    this.latest.add(day, inSteps(relevance * fade * fade * fade * fade));
    this.runs += share * runs;
    this.#fadedCostMicro += fadedShare * Math.round(day.cost * MICRO_PER_USD);
    this.#fadedCompletedRuns += fadedShare * (runs - errors);

    if (ageMs < HARM_MEMORY_DAYS * DAY_MS) {
      this.recentHarms += share * day.harmful;
    }

    if (isToday) {
      this.hasRunToday ||= runs > 0;
      this.spentTodayNano += toNano(day.cost);
    } else if (runs > 0) {
      this.runsBeforeToday += share * runs;
      this.lastEarlierDay = Math.max(this.lastEarlierDay, day.start);
    }
  }
}

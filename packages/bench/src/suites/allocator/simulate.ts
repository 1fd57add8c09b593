import type { AgentDay } from "@watch/allocator";
import { type Random, seededRandom } from "@watch/testing/random";
import type { Rule } from "./rules.js";
import {
  bestDailyValue,
  DAY_MS,
  dailyDemand,
  drawAgents,
  drawChances,
  drawCost,
  drawRating,
  expectedValue,
  HOUR_MS,
  type Rating,
  type SimulatedAgent,
} from "./world.js";

export const DAYS = 90;
const REDRAW_DAY = 45;
export const TICK_MS = HOUR_MS / 2;
export const RATING_TIME_MS = 9 * HOUR_MS;

export const GOALS = [1, 2, 3].map((weight) => ({ name: `weight-${weight}`, weight }));

export interface Scenario {
  /** The daily budget, as a share of what running every slot would cost. */
  budgetShare: number;
  redrawsChances?: boolean;
  ratesOnceADay?: boolean;
  /** Default: 90. */
  days?: number;
}

/** An agent as a rule sees it, with the truth beside it. */
class Player {
  readonly name: string;
  readonly goal: string;
  readonly budget: number;
  readonly intervalMs: number;
  readonly days: AgentDay[] = [];
  dueAt: number;
  #backlog: { day: AgentDay; rating: Rating }[] = [];

  constructor(
    readonly truth: SimulatedAgent,
    random: Random,
  ) {
    this.name = truth.name;
    this.goal = `weight-${truth.weight}`;
    this.budget = truth.budget;
    this.intervalMs = truth.intervalMs;
    this.dueAt = Math.floor((random() * truth.intervalMs) / TICK_MS) * TICK_MS;
  }

  get unrated(): number {
    return this.#backlog.length;
  }

  /** Gives what the run cost. */
  run(now: number, random: Random): number {
    const day = this.#dayOf(now);
    const cost = drawCost(this.truth, random);

    day.runs += 1;
    day.cost += cost;
    this.dueAt = now + this.intervalMs;
    this.#backlog.push({ day, rating: drawRating(this.truth, random) });

    return cost;
  }

  rate(): void {
    for (const { day, rating } of this.#backlog.splice(0)) {
      day[rating] += 1;
    }
  }

  /** The older runs are never rated. */
  keepNewest(count: number): void {
    this.#backlog.splice(0, this.unrated - count);
  }

  #dayOf(now: number): AgentDay {
    const start = now - (now % DAY_MS);
    let day = this.days.at(-1);

    if (day?.start !== start) {
      day = { start, runs: 0, cost: 0, useful: 0, neutral: 0, harmful: 0 };
      this.days.push(day);
    }

    return day;
  }
}

/**
 * The value that a rule earns, as a share of the best possible. A run is credited with
 * its expected value, so luck moves only what the rule learns. A refused agent stays due.
 */
export function simulate(rule: Rule, scenario: Scenario, seed: number): number {
  // Every rule meets the same agents and the same redraw, however many runs it makes.
  const worldRandom = seededRandom(seed);
  const runRandom = seededRandom(-seed);

  const truths = drawAgents(worldRandom);
  const agents = truths.map((truth) => new Player(truth, worldRandom));
  const demand = truths.reduce((total, truth) => total + dailyDemand(truth), 0);
  const policy = { dailyBudget: scenario.budgetShare * demand };
  let earned = 0;
  let best = 0;

  for (let day = 0; day < (scenario.days ?? DAYS); day += 1) {
    const dayEnd = (day + 1) * DAY_MS;
    let spentToday = 0;

    if (scenario.redrawsChances && day === REDRAW_DAY) {
      for (const truth of truths) {
        Object.assign(truth, drawChances(worldRandom));
      }
    }

    for (let now = day * DAY_MS; now < dayEnd; now += TICK_MS) {
      if (!scenario.ratesOnceADay || now % DAY_MS === RATING_TIME_MS) {
        for (const agent of agents) {
          agent.rate();
        }
      }

      const unrated = agents.reduce((total, agent) => total + agent.unrated, 0);
      const input = { now, dayEnd, policy, goals: GOALS, agents };
      const admitted = rule.admit({ ...input, spentToday, unrated });

      for (const agent of agents.filter(({ name }) => admitted.includes(name))) {
        spentToday += agent.run(now, runRandom);
        earned += expectedValue(agent.truth);
      }

      if (scenario.ratesOnceADay && admitted.length > 0) {
        const counts = rule.chooseRatings?.(input);

        for (const agent of agents) {
          agent.keepNewest(counts?.get(agent.name) ?? agent.unrated);
        }
      }
    }

    if (spentToday > policy.dailyBudget) {
      throw new Error(`Day ${day} of seed ${seed} went over its budget.`);
    }

    best += bestDailyValue(truths, policy.dailyBudget);
  }

  return earned / best;
}

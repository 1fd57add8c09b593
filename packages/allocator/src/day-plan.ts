import type { Candidate } from "./candidates.js";
import { Purse } from "./purse.js";
import { admitted, NOT_DUE, type Ruling } from "./ruling.js";
import type { AllocationInput, Goal } from "./types.js";
import { toNano } from "./units.js";

export interface Share {
  ruling: Ruling;
  runs: number;
}

/** Spend by goal. Agents without one are under `undefined`. */
function spendByGoal(
  goals: readonly Goal[],
  candidates: Candidate[],
): Map<Goal | undefined, number> {
  const spend = new Map<Goal | undefined, number>();

  for (const { goal, record } of candidates) {
    spend.set(goal, (spend.get(goal) ?? 0) + record.spentTodayNano);
  }

  for (const goal of goals) {
    if (goal.spentToday != null) {
      spend.set(goal, toNano(goal.spentToday));
    }
  }

  return spend;
}

/** Shares out the rest of the day. Whoever claims first is served first. */
export class DayPlan {
  readonly #day: Purse;
  readonly #goals = new Map<Goal | undefined, Purse>();
  readonly #shares = new Map<Candidate, Share>();

  constructor(input: AllocationInput, dailyBudget: number, candidates: Candidate[]) {
    const spend = spendByGoal(input.goals, candidates);

    const spentNano =
      input.spentToday == null
        ? [...spend.values()].reduce((total, amount) => total + amount, 0)
        : toNano(input.spentToday);

    this.#day = new Purse(toNano(dailyBudget) - spentNano);

    for (const goal of input.goals) {
      if (goal.dailyBudget != null) {
        this.#goals.set(goal, new Purse(toNano(goal.dailyBudget) - (spend.get(goal) ?? 0)));
      }
    }
  }

  shareOf(candidate: Candidate): Share {
    return this.#shares.get(candidate) ?? { ruling: NOT_DUE, runs: 0 };
  }

  /** Raises an agent's share towards `runs`, and admits it for `reason` if it is due and fits. */
  claim(candidate: Candidate, runs: number, reason: string): Share {
    const share = this.shareOf(candidate);
    const goalPurse = this.#goals.get(candidate.goal);
    const purses = goalPurse ? [this.#day, goalPurse] : [this.#day];

    if (candidate.isDue && share.runs === 0) {
      share.ruling = this.#refusal(candidate, goalPurse) ?? admitted(reason);

      if (share.ruling.code === "admitted") {
        share.runs = 1;

        for (const purse of purses) {
          purse.reserve(candidate);
        }
      }
    }

    const affordable = purses.map((purse) => purse.affordableRuns(candidate));
    const laterRuns = Math.min(runs - share.runs, ...affordable);

    if (laterRuns > 0) {
      share.runs += laterRuns;

      for (const purse of purses) {
        purse.hold(candidate, laterRuns);
      }
    }

    this.#shares.set(candidate, share);

    return share;
  }

  #refusal(candidate: Candidate, goalPurse: Purse | undefined): Ruling | undefined {
    const goalBudget = `the budget of goal ${candidate.goal?.name}`;

    if (!this.#day.covers(candidate)) {
      return {
        code: "daily_budget",
        reason: "what is left of the daily budget does not cover a run",
      };
    }

    if (goalPurse && !goalPurse.covers(candidate)) {
      return { code: "goal_budget", reason: `what is left of ${goalBudget} does not cover a run` };
    }

    const claimed = [goalPurse, this.#day].find((purse) => purse && !purse.canSpare(candidate));

    if (claimed) {
      const budget = claimed === goalPurse ? goalBudget : "the daily budget";

      return {
        code: "held_back",
        reason: `the rest of ${budget} is held for agents ahead of it, first ${claimed.heldFor}`,
      };
    }

    return undefined;
  }
}

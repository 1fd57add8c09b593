import { type Agent, type AllocationInput, allocate, chooseRatings } from "@watch/allocator";

export interface Rule {
  /** Gives the names of the agents to run now. */
  admit(input: AllocationInput): string[];
  /** How many runs of each agent await a rating. Without it, all do. */
  chooseRatings?: typeof chooseRatings;
}

const EXPLORATION = 0.15;
const MAX_UNRATED = 5;

function admitWhileMoneyLasts(agents: readonly Agent[], input: AllocationInput): string[] {
  const names: string[] = [];
  let left = (input.policy.dailyBudget ?? 0) - (input.spentToday ?? 0);

  for (const { name, budget, dueAt } of agents) {
    if ((dueAt ?? Infinity) <= input.now && (budget ?? 0) <= left) {
      names.push(name);
      left -= budget ?? 0;
    }
  }

  return names;
}

function lifetimeOf({ days }: Agent): { runs: number; cost: number; rated: number; net: number } {
  const totals = { runs: 0, cost: 0, rated: 0, net: 0 };

  for (const { runs, cost, useful, neutral, harmful } of days) {
    totals.runs += runs;
    totals.cost += cost;
    totals.rated += useful + neutral + harmful;
    totals.net += useful - harmful;
  }

  return totals;
}

/** Knows nothing of ratings, so review debt does not hold it. */
export const cron: Rule = { admit: (input) => admitWhileMoneyLasts(input.agents, input) };

function admitTheBest(input: AllocationInput): string[] {
  if ((input.unrated ?? 0) >= MAX_UNRATED) {
    return [];
  }

  const records = input.agents.map((agent) => ({ agent, ...lifetimeOf(agent) }));
  const allRated = records.reduce((total, { rated }) => total + rated, 0);

  const scored = records.map(({ agent, runs, cost, rated, net }) => {
    const weight = input.goals.find(({ name }) => name === agent.goal)?.weight ?? 1;
    const doubt = EXPLORATION * Math.sqrt(Math.log(allRated + 2) / (rated + 1));
    const meanCost = runs > 0 ? cost / runs : (agent.budget ?? 1);

    return { agent, score: (weight * ((1 + net) / (2 + rated) + doubt)) / meanCost };
  });

  const ranked = scored.sort((left, right) => right.score - left.score).map(({ agent }) => agent);

  return admitWhileMoneyLasts(
    ranked.filter(({ unrated }) => !unrated),
    input,
  );
}

/** The rule of the original watchd: the best of whatever is due, while money lasts. */
export const greedy: Rule = { admit: admitTheBest };

export const planned: Rule = {
  admit: (input) =>
    allocate(input)
      .filter(({ admit }) => admit)
      .map(({ agent }) => agent),
  chooseRatings,
};

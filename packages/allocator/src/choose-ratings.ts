import { type Candidate, rankCandidates } from "./candidates.js";
import { DEFAULT_EXPLORATION, DEFAULT_MAX_UNRATED } from "./defaults.js";
import { scoreOf } from "./score.js";
import { isOnTrial } from "./trials.js";
import type { AllocationInput } from "./types.js";
import { DAY_MS, toNano } from "./units.js";
import { validate } from "./validate.js";

/** No rating has a larger standard deviation, while harm is rare. */
const RATING_DEVIATION = 0.5;

function dailyCostNano({ agent, costNano }: Candidate): number {
  const slots = agent.dueAt == null ? 0 : DAY_MS / (agent.intervalMs || DAY_MS);

  return slots * (agent.wakeRate ?? 1) * costNano;
}

/** The score at which a whole day's money runs out. 0 when there is enough for all. */
function marginalScore(ranked: Candidate[], budgetNano: number): number {
  let leftNano = budgetNano;

  for (const candidate of ranked) {
    leftNano -= dailyCostNano(candidate);

    if (leftNano < 0) {
      return candidate.agent.critical ? Infinity : candidate.score;
    }
  }

  return 0;
}

/**
 * What one more rating is expected to gain: the money at stake, times how far the rating moves the
 * score, times the chance that the true score lies across the margin.
 */
function gainOf(candidate: Candidate, asked: number, margin: number, budgetNano: number): number {
  const { agent, goal, record, costNano, score } = candidate;
  const ratings = 1 + record.faded.judged + asked;
  const doubt = scoreOf(goal?.weight ?? 1, RATING_DEVIATION / Math.sqrt(ratings), costNano);

  if (agent.critical || doubt === 0) {
    return 0;
  }

  const stakeNano = Math.min(dailyCostNano(candidate), budgetNano);

  return (stakeNano * doubt * Math.exp(-Math.abs(score - margin) / doubt)) / Math.sqrt(ratings);
}

/**
 * Chooses which ratings to ask the owner for. Each agent's `unrated` is how many of its runs are on
 * offer. Gives how many of them to ask about, by agent, and no more than `maxUnrated` in all.
 */
export function chooseRatings(input: AllocationInput): Map<string, number> {
  validate(input);

  const { dailyBudget, exploration, maxUnrated } = input.policy;
  const ranked = rankCandidates(input, exploration ?? DEFAULT_EXPLORATION);
  const budgetNano = toNano(dailyBudget ?? Infinity);
  const margin = marginalScore(ranked, budgetNano);
  const limit = maxUnrated ?? DEFAULT_MAX_UNRATED;
  const counts = new Map(ranked.map(({ agent }) => [agent.name, 0]));

  const offers = ranked.flatMap((candidate) =>
    Array.from({ length: Math.min(candidate.agent.unrated ?? 0, limit) }, (_, asked) => ({
      name: candidate.agent.name,
      asked,
      // A trial cannot go on without its rating.
      isNeeded: asked === 0 && isOnTrial(candidate),
      gain: gainOf(candidate, asked, margin, budgetNano),
    })),
  );

  offers.sort(
    (left, right) =>
      Number(right.isNeeded) - Number(left.isNeeded) ||
      right.gain - left.gain ||
      left.asked - right.asked,
  );

  for (const { name } of offers.slice(0, limit)) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }

  return counts;
}

import { type Candidate, rankCandidates } from "./candidates.js";
import { DayPlan, type Share } from "./day-plan.js";
import { DEFAULT_EXPLORATION } from "./defaults.js";
import { findHolds } from "./holds.js";
import { admitted, MANUAL, NOT_DUE } from "./ruling.js";
import { claimTrials } from "./trials.js";
import type { AllocationInput, Decision } from "./types.js";
import { toNano, toUsd } from "./units.js";
import { validate } from "./validate.js";

function toDecision({ agent, score, costNano }: Candidate, { ruling, runs }: Share): Decision {
  const { code, reason } = agent.dueAt == null ? MANUAL : ruling;

  return {
    agent: agent.name,
    admit: code === "admitted",
    score,
    reason,
    code,
    expectedCost: toUsd(costNano),
    plannedRuns: Math.floor(runs),
  };
}

function unlimitedShare({ isDue, demand }: Candidate): Share {
  return { ruling: isDue ? admitted("due, and there is no daily budget") : NOT_DUE, runs: demand };
}

/**
 * Decides which due agents may run now, by planning the rest of the day. Gives one decision for
 * each agent: the critical ones first, then by score, goal and name.
 */
export function allocate(input: AllocationInput): Decision[] {
  validate(input);

  const { dailyBudget } = input.policy;
  const exploration = input.policy.exploration ?? DEFAULT_EXPLORATION;
  const ranked = rankCandidates(input, exploration);

  if (dailyBudget == null) {
    return ranked.map((candidate) => toDecision(candidate, unlimitedShare(candidate)));
  }

  const holds = findHolds(input, ranked);
  const eligible = ranked.filter(
    (candidate) => candidate.agent.dueAt != null && !holds.get(candidate),
  );
  const critical = eligible.filter(({ agent }) => agent.critical);
  const ordinary = eligible.filter(({ agent }) => !agent.critical);
  const plan = new DayPlan(input, dailyBudget, ranked);

  for (const candidate of critical) {
    plan.claim(candidate, candidate.demand, "critical: its day is reserved first");
  }

  claimTrials(plan, ordinary, toNano(exploration * dailyBudget), input.now);

  for (const [rank, candidate] of ordinary.entries()) {
    const reason = rank === 0 ? "highest expected return" : "fits beside the better agents' day";

    plan.claim(candidate, candidate.demand, reason);
  }

  return ranked.map((candidate) => {
    const hold = holds.get(candidate);

    return toDecision(candidate, hold ? { ruling: hold, runs: 0 } : plan.shareOf(candidate));
  });
}

import type { Candidate } from "./candidates.js";
import type { DayPlan } from "./day-plan.js";
import { DAY_MS } from "./units.js";

const TRIAL_RUNS = 3;
const RETRY_AFTER_DAYS = 14;

const NEW = `on trial: a new or rewritten agent gets ${TRIAL_RUNS} runs`;
const STARVED = `retried after ${RETRY_AFTER_DAYS} days without a run`;

/** A trial lasts until the last of its runs has been rated. */
export function isOnTrial({ agent, record }: Candidate): boolean {
  return record.runs - Math.sign(agent.unrated ?? 0) < TRIAL_RUNS;
}

function wasStarved({ record }: Candidate, now: number): boolean {
  return now - record.lastEarlierDay >= RETRY_AFTER_DAYS * DAY_MS;
}

function trialReason(candidate: Candidate, now: number): string | undefined {
  if (candidate.record.runs < TRIAL_RUNS) {
    return NEW;
  }

  return wasStarved(candidate, now) && !candidate.record.hasRunToday ? STARVED : undefined;
}

/** Those that can start now go first, and of them whoever has waited longest. */
function byWait(left: Candidate, right: Candidate): number {
  return (
    Number(right.isDue) - Number(left.isDue) ||
    Number(left.record.hasRunToday) - Number(right.record.hasRunToday) ||
    left.record.lastEarlierDay - right.record.lastEarlierDay ||
    0
  );
}

/**
 * Gives new and starved agents their next run whatever their score, until trials have taken
 * today's allowance. The last one may cross it, so that a costly agent has its turn too.
 */
export function claimTrials(
  plan: DayPlan,
  candidates: Candidate[],
  allowanceNano: number,
  now: number,
): void {
  const triedToday = candidates.filter(
    (candidate) => candidate.record.runsBeforeToday < TRIAL_RUNS || wasStarved(candidate, now),
  );

  let takenNano = triedToday.reduce((total, { record }) => total + record.spentTodayNano, 0);

  for (const candidate of triedToday.sort(byWait)) {
    const reason = trialReason(candidate, now);

    if (reason && takenNano < allowanceNano && candidate.goal?.weight !== 0) {
      const { runs } = plan.claim(candidate, Math.min(1, candidate.demand), reason);

      takenNano += runs * candidate.costNano;
    }
  }
}

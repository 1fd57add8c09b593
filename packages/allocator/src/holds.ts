import type { Candidate } from "./candidates.js";
import { DEFAULT_MAX_PENDING, DEFAULT_MAX_UNRATED } from "./defaults.js";
import type { Ruling } from "./ruling.js";
import { HARM_MEMORY_DAYS, type TrackRecord } from "./track-record.js";
import { isOnTrial } from "./trials.js";
import type { Agent, AllocationInput } from "./types.js";
import { DAY_MS } from "./units.js";

const HARMS_THAT_STOP = 3;
const PATIENCE_DAYS = 3;

const UNRATED_OUTPUT: Ruling = { code: "unrated_output", reason: "agent has unrated output" };

const UNANSWERED: Ruling = {
  code: "max_unrated",
  reason: `the ratings asked for have gone unanswered for ${PATIENCE_DAYS} days`,
};

function harmStop({ lifetime, faded, recentHarms }: TrackRecord): Ruling | undefined {
  if (faded.harmful <= faded.useful) {
    return undefined;
  }

  if (lifetime.harmful >= HARMS_THAT_STOP && lifetime.harmful > lifetime.judged / 2) {
    return { code: "harmful", reason: "stopped until it is rewritten: most of its runs did harm" };
  }

  if (recentHarms >= HARMS_THAT_STOP) {
    return {
      code: "harmful",
      reason: `stopped for up to ${HARM_MEMORY_DAYS} days: lately more harmful than useful`,
    };
  }

  return undefined;
}

function totalOf(agents: readonly Agent[], debt: "unrated" | "pending"): number {
  return agents.reduce((total, agent) => total + (agent[debt] ?? 0), 0);
}

/** The hold that the owner's backlog puts on the whole portfolio, if any. */
function backlogHold(input: AllocationInput): Ruling | undefined {
  const { agents, policy, now, unansweredSince } = input;
  const maxPending = policy.maxPending ?? DEFAULT_MAX_PENDING;

  if ((input.pending ?? totalOf(agents, "pending")) >= Math.max(1, maxPending)) {
    return { code: "max_pending", reason: `too many plans await approval (limit ${maxPending})` };
  }

  const isOverdue = now - (unansweredSince ?? now) >= PATIENCE_DAYS * DAY_MS;

  return isOverdue && (input.unrated ?? totalOf(agents, "unrated")) > 0 ? UNANSWERED : undefined;
}

/** A trial is only worth its money if its run can then be put to the owner. */
function trialHold({ policy }: AllocationInput, candidates: Candidate[]): Ruling | undefined {
  const maxUnrated = policy.maxUnrated ?? DEFAULT_MAX_UNRATED;
  const onTrial = candidates.filter(isOnTrial).map(({ agent }) => agent);

  return totalOf(onTrial, "unrated") >= Math.max(1, maxUnrated)
    ? { code: "max_unrated", reason: `too many runs await a rating (limit ${maxUnrated})` }
    : undefined;
}

/** For each agent, why it gets nothing however much money there is. */
export function findHolds(
  input: AllocationInput,
  candidates: Candidate[],
): Map<Candidate, Ruling | undefined> {
  const backlog = backlogHold(input);
  const trials = trialHold(input, candidates);

  function reviewHold(candidate: Candidate): Ruling | undefined {
    const { critical, hasOpenMajorFinding, unrated } = candidate.agent;

    if (critical || hasOpenMajorFinding) {
      return undefined;
    }

    if (!isOnTrial(candidate)) {
      return backlog;
    }

    return unrated ? UNRATED_OUTPUT : (backlog ?? trials);
  }

  return new Map(candidates.map((one) => [one, harmStop(one.record) ?? reviewHold(one)]));
}

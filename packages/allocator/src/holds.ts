import type { Candidate } from "./candidates.js";
import type { Ruling } from "./ruling.js";
import { HARM_MEMORY_DAYS, type TrackRecord } from "./track-record.js";
import type { Agent, AllocationInput } from "./types.js";

const DEFAULT_MAX_UNRATED = 5;
const DEFAULT_MAX_PENDING = 3;
const HARMS_THAT_STOP = 3;

const UNRATED_OUTPUT: Ruling = { code: "unrated_output", reason: "agent has unrated output" };

/** The hold that the owner's backlog puts on the whole portfolio, if any. */
export function backlogHold(input: AllocationInput): Ruling | undefined {
  const maxUnrated = input.policy.maxUnrated ?? DEFAULT_MAX_UNRATED;
  const maxPending = input.policy.maxPending ?? DEFAULT_MAX_PENDING;

  function hasReached(debt: "unrated" | "pending", limit: number): boolean {
    const count = input[debt] ?? input.agents.reduce((sum, agent) => sum + (agent[debt] ?? 0), 0);

    return count > 0 && count >= limit;
  }

  if (hasReached("pending", maxPending)) {
    return { code: "max_pending", reason: `too many plans await approval (limit ${maxPending})` };
  }

  if (hasReached("unrated", maxUnrated)) {
    return { code: "max_unrated", reason: `too many runs await a rating (limit ${maxUnrated})` };
  }

  return undefined;
}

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

function reviewHold(agent: Agent, backlog: Ruling | undefined): Ruling | undefined {
  if (agent.critical || agent.hasOpenMajorFinding) {
    return undefined;
  }

  return agent.unrated ? UNRATED_OUTPUT : backlog;
}

/** Why an agent gets nothing, however much money there is. */
export function holdOn(
  { agent, record }: Candidate,
  backlog: Ruling | undefined,
): Ruling | undefined {
  return harmStop(record) ?? reviewHold(agent, backlog);
}

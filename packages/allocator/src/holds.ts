import type { Candidate } from "./candidates.js";
import type { Ruling } from "./ruling.js";
import { HARM_MEMORY_DAYS } from "./track-record.js";
import type { AllocationInput } from "./types.js";

const DEFAULT_MAX_UNRATED = 5;
const DEFAULT_MAX_PENDING = 3;
const HARMS_THAT_STOP = 3;

const HARMFUL: Ruling = {
  code: "harmful",
  reason: `stopped: more harmful than useful in the last ${HARM_MEMORY_DAYS} days`,
};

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

/** Why an agent gets nothing, however much money there is. */
export function holdOn(
  { agent, record }: Candidate,
  backlog: Ruling | undefined,
): Ruling | undefined {
  if (record.recentHarms >= HARMS_THAT_STOP && record.harmful > record.useful) {
    return HARMFUL;
  }

  if (agent.critical || agent.hasOpenMajorFinding) {
    return undefined;
  }

  return agent.unrated ? UNRATED_OUTPUT : backlog;
}

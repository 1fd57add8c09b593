import { hostname } from "node:os";
import type { Agent } from "../project/agent.js";
import { AgentBusyError } from "../run/claim.js";
import { executeRun } from "../run/execute.js";
import type { Runtime } from "../runtime.js";
import { isLate, type Slot, SlotTakenError, takeSlot } from "./agenda.js";

/** An agent that is pinned to another host is not this process's to run. */
export function runsHere({ host }: Agent, runtime: Runtime): boolean {
  const thisHost = runtime.project().settings.host ?? hostname();

  return host === undefined || [thisHost, "all", "any"].includes(host);
}

/** Gives the run's id, or `undefined` when the agent is busy or another process took the slot. */
export async function runSlot(
  runtime: Runtime,
  slot: Slot,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const now = runtime.clock.now();

  try {
    return await executeRun(runtime, {
      agent: slot.agent,
      trigger: "schedule",
      late: isLate(slot, now),
      signal,
      onClaim: (tables) => takeSlot(tables, slot, now),
    });
  } catch (error) {
    if (error instanceof SlotTakenError || error instanceof AgentBusyError) {
      return undefined;
    }

    throw error;
  }
}

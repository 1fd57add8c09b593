import { AgentBusyError } from "../run/claim.js";
import { executeRun } from "../run/execute.js";
import type { Runtime } from "../runtime.js";
import { isLate, type Slot, SlotTakenError, takeSlot } from "./agenda.js";

/** With no queue to spread them, the slots that any host may run are this host's too. */
export function runsHere({ host }: Slot, runtime: Runtime): boolean {
  return host === runtime.host || host === "any";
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

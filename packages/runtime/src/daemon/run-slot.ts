import { isLate, type Slot, SlotTakenError, takeSlot } from "../agenda/agenda.js";
import { AgentBusyError } from "../run/claim.js";
import { executeRun } from "../run/execute.js";
import { RUN_KINDS } from "../run/kind.js";
import type { Runtime } from "../run/runtime.js";
import type { StoreContext } from "../state/context.js";

/** With no queue to spread them, the slots that any host may run are this host's too. */
export function runsHere({ host }: Slot, context: StoreContext): boolean {
  return host === context.host || host === "any";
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
      kind: RUN_KINDS.scheduled,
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

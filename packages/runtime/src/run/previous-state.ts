import { messageOf } from "../contracts/watch-error.js";
import { loadFindings } from "../records/findings/finding.js";
import { storedMemory, syncMemory } from "../records/memory/memory.js";
import { checkpoints, privateNotes, runStats } from "../state/agent-state.js";
import type { StoreContext } from "../state/context.js";
import { isStoreOutage } from "../state/persist.js";
import { sharedKey } from "../state/state-table.js";
import type { ActiveRun } from "./active-run.js";
import type { PreviousState } from "./results.js";

/** The file is only a working copy, so the checks go on without it. */
async function loadMemory(
  context: StoreContext,
  { agent }: ActiveRun,
): Promise<Pick<PreviousState, "memory" | "memoryProblem">> {
  try {
    return { memory: agent.memory ? await syncMemory(context, agent.name) : "" };
  } catch (error) {
    if (isStoreOutage(error)) {
      throw error;
    }

    return {
      memory: await storedMemory(context.store, agent.name),
      memoryProblem: messageOf(error),
    };
  }
}

/** An `ask` run has a memory, but neither cursors nor lasting findings. */
export async function loadPreviousState(
  context: StoreContext,
  run: ActiveRun,
): Promise<PreviousState> {
  const { stateKey } = run;
  const hasPrivateNotes = await privateNotes.get(context.store, sharedKey(run.agent.name));
  const recalled = { ...(await loadMemory(context, run)), hasPrivateNotes };
  const firstStats = { quietSince: run.startedAt };

  if (!run.kind.keepsFindings) {
    return { ...recalled, findings: [], checkpoint: {}, stats: firstStats };
  }

  return {
    ...recalled,
    findings: await loadFindings(context.store, stateKey),
    checkpoint: (await checkpoints.get(context.store, stateKey)) ?? {},
    stats: (await runStats.get(context.store, stateKey)) ?? firstStats,
  };
}

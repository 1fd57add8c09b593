import { loadFindings, type TrackedFinding } from "../findings/finding.js";
import { storedMemory, syncMemory } from "../memory/memory.js";
import { type Bookmark, bookmarks, type Track, tracks } from "../state/agent-state.js";
import { isStoreOutage } from "../state/persist.js";
import { messageOf } from "../watch-error.js";
import type { ActiveRun } from "./active-run.js";

/** What a run starts from. */
export interface Recollection {
  findings: readonly TrackedFinding[];
  bookmark: Bookmark;
  track: Track;
  memory: string;
  /** Why the memory file could not be read or written. */
  memoryProblem?: string;
}

/** The file is only a working copy, so the checks go on without it. */
async function recallMemory({
  runtime,
  agent,
}: ActiveRun): Promise<Pick<Recollection, "memory" | "memoryProblem">> {
  try {
    return { memory: agent.memory ? await syncMemory(runtime, agent.name) : "" };
  } catch (error) {
    if (isStoreOutage(error)) {
      throw error;
    }

    return {
      memory: await storedMemory(runtime.store, agent.name),
      memoryProblem: messageOf(error),
    };
  }
}

/** An `ask` run has a memory, but neither cursors nor lasting findings. */
export async function recollect(run: ActiveRun): Promise<Recollection> {
  const { runtime, place } = run;
  const recalled = await recallMemory(run);
  const firstTrack = { quietSince: run.startedAt };

  if (run.adHoc === "ask") {
    return { ...recalled, findings: [], bookmark: {}, track: firstTrack };
  }

  return {
    ...recalled,
    findings: await loadFindings(runtime.store, place),
    bookmark: (await bookmarks.get(runtime.store, place)) ?? {},
    track: (await tracks.get(runtime.store, place)) ?? firstTrack,
  };
}

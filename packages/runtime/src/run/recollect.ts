import { loadFindings, type TrackedFinding } from "../findings/finding.js";
import { syncMemory } from "../memory/memory.js";
import { type Bookmark, bookmarks, type Track, tracks } from "../state/agent-state.js";
import type { ActiveRun } from "./active-run.js";

/** What a run starts from. */
export interface Recollection {
  findings: readonly TrackedFinding[];
  bookmark: Bookmark;
  track: Track;
  memory: string;
}

/** An `ask` run has a memory, but neither cursors nor lasting findings. */
export async function recollect(run: ActiveRun): Promise<Recollection> {
  const { runtime, agent, place } = run;
  const memory = agent.memory ? await syncMemory(runtime, agent.name) : "";
  const firstTrack = { quietSince: run.startedAt };

  if (run.adHoc === "ask") {
    return { memory, findings: [], bookmark: {}, track: firstTrack };
  }

  return {
    memory,
    findings: await loadFindings(runtime.store, place),
    bookmark: (await bookmarks.get(runtime.store, place)) ?? {},
    track: (await tracks.get(runtime.store, place)) ?? firstTrack,
  };
}

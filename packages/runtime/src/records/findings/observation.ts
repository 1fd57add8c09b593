import type { Coverage } from "@watch/checks";
import type { StateKey } from "../../state/state-table.js";
import type { Sighting, TrackedFinding } from "./finding.js";

/** What one run has learned so far, and the agent's rules for acting on it. */
export interface Observation {
  owner: StateKey;
  runId: string | null;
  now: number;
  sightings: ReadonlyMap<string, Sighting>;
  /** The keys that a script closed, with its reasons. */
  resolutions: ReadonlyMap<string, string>;
  /** Absent when no check looked. */
  coverage?(finding: Pick<TrackedFinding, "key" | "check">): Coverage;
  /** The run's evidence is used up with this. Until then, the same run may be observed again. */
  isFinal: boolean;
  /** Absent unless the owner set it. */
  resolveAfterMs?: number;
}

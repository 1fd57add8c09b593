import type { RunRecord } from "@watch/store";
import { defineShelf } from "./shelf.js";

/** What a look has consumed. It is saved together with the findings that came of it. */
export interface Bookmark {
  logCursor?: string;
  probeState?: unknown;
}

export const bookmarks = defineShelf<Bookmark>("bookmark");

export interface Streak {
  count: number;
  /** When the last of these runs started. */
  lastAt: number;
  /** The agent's hash then. Editing the agent gives it a fresh start. */
  revision: string | null;
}

/** How an agent's recent runs went, as far as that decides its next one. */
export interface Track {
  /** When the model last finished looking, or else the agent's first run. */
  quietSince: number;
  /** Failures in a row that hold back the whole run. */
  runFailures?: Streak;
  /** Failures in a row that hold back only the model, while the probe carries on. */
  thinkFailures?: Streak & { wasCostly: boolean };
  /** The recent share of scheduled runs in which the probe or the verifier called for the model. */
  wakeRate?: number;
  /** Its verifier passed when it last ran, so the next run will probably cost nothing. */
  isSatisfied?: boolean;
}

export const tracks = defineShelf<Track>("track");

export function extendStreak(
  streak: Streak | undefined,
  { startedAt, revision }: Pick<RunRecord, "startedAt" | "revision">,
): Streak {
  const earlier = streak?.revision === revision ? streak.count : 0;

  return { count: earlier + 1, lastAt: startedAt, revision };
}

/** What the channels said of an agent's last report, for its next prompt. */
export const deliveryNotes = defineShelf<string[]>("delivery_notes");

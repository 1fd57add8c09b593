import type { Lead } from "@watch/checks";
import type { RunRecord } from "@watch/store";
import { z } from "zod";
import { defineState } from "./state-table.js";

/** What a look has consumed. It is saved together with the findings that came of it. */
const checkpointSchema = z.object({
  logCursor: z.string().optional(),
  /** A Lua probe's `state`. */
  probeState: z.unknown().optional(),
  /** By the id of each look of a built-in probe. */
  checkStates: z.record(z.string(), z.unknown()).optional(),
});

export type Checkpoint = z.infer<typeof checkpointSchema>;

export const checkpoints = defineState("bookmark", checkpointSchema);

const streakSchema = z.object({
  count: z.number(),
  /** When the last of these runs started. */
  lastAt: z.number(),
  /** The agent's hash then. Editing the agent gives it a fresh start. */
  revision: z.string().nullable(),
});

export type Streak = z.infer<typeof streakSchema>;

const leadSchema: z.ZodType<Lead> = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("deploy"), previous: z.string(), at: z.number() }),
  z.object({ kind: z.literal("warning"), key: z.string(), at: z.number() }),
]);

/** How an agent's recent runs went, as far as that decides its next one. */
const runStatsSchema = z.object({
  /** When the model last finished looking, or else the agent's first run. */
  quietSince: z.number(),
  /** Failures in a row that hold back the whole run. */
  runFailures: streakSchema.optional(),
  /** Failures in a row that hold back only the model, while the probe carries on. */
  thinkFailures: streakSchema.extend({ wasCostly: z.boolean() }).optional(),
  /** The recent share of scheduled runs in which the probe or the verifier called for the model. */
  wakeRate: z.number().optional(),
  /** When the probe last woke the model, oldest first. */
  wokeAt: z.array(z.number()).optional(),
  /** Those that the model has yet to review, oldest first. */
  leads: z.array(leadSchema).optional(),
  /** Its verifier passed when it last ran, so the next run will probably cost nothing. */
  isSatisfied: z.boolean().optional(),
});

export const MAX_WAKES_PER_HOUR = 4;

export type RunStats = z.infer<typeof runStatsSchema>;

export const runStats = defineState("track", runStatsSchema);

export function extendStreak(
  streak: Streak | undefined,
  { startedAt, revision }: Pick<RunRecord, "startedAt" | "revision">,
): Streak {
  const earlier = streak?.revision === revision ? streak.count : 0;

  return { count: earlier + 1, lastAt: startedAt, revision };
}

/** What the channels said of an agent's last report, for its next prompt. */
export const deliveryNotes = defineState("delivery_notes", z.array(z.string()));

/** Present once a run that held private data has written the agent's memory or findings. */
export const privateNotes = defineState("private_notes", z.literal(true));

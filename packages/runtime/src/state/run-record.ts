import type { RunRecord, Tables } from "@watch/store";
import { z } from "zod";
import { RUN_STATUSES, type Run, type RunDetails, VERDICTS } from "../contracts/run.js";
import { findRun } from "./find-run.js";
import { parseStored, type StateKey } from "./state-table.js";

/** As stored. The lock lets another process tell whether the run is still alive. */
export interface StoredDetails extends RunDetails {
  lock?: StateKey;
  /** Stored before each is made, so that the owner hears of them even after a crash. */
  actions?: string[];
  /** The chat message that it answers, so that a reply goes there even after a crash. */
  question?: { channel: string; recipient: string; messageId: string; incident?: string };
}

const verificationSchema = z.looseObject({
  command: z.string(),
  passed: z.boolean(),
  exit_code: z.number().nullable(),
  output: z.string(),
  duration_ms: z.number(),
});

const allocationSchema = z.looseObject({
  admitted: z.boolean(),
  score: z.number().nullable(),
  reason: z.string().default(""),
  reserved_usd: z.number(),
  estimated_cost_usd: z.number().nullable(),
  remaining_usd_before: z.number().nullable(),
});

const findingSchema = z.looseObject({
  key: z.string(),
  title: z.string(),
  severity: z.enum(["minor", "major"]),
  detail: z.string(),
});

const detailsSchema: z.ZodType<StoredDetails> = z.looseObject({
  model: z.string().nullable().default(null),
  turns: z.number().default(0),
  late: z.boolean().default(false),
  goal_hash: z.string().nullable().default(null),
  prompt_hash: z.string().nullable().default(null),
  allocation: allocationSchema.nullable().default(null),
  verification_before: verificationSchema.nullable().default(null),
  verification_after: verificationSchema.nullable().default(null),
  findings: z.array(findingSchema).default([]),
  looked_at: z.array(z.string()).default([]),
  failed_looks: z.array(z.object({ source: z.string(), reason: z.string() })).default([]),
  approves: z.string().nullable().default(null),
  report_path: z.string().nullable().default(null),
  lock: z.object({ host: z.string(), name: z.string() }).optional(),
  actions: z.array(z.string()).optional(),
  question: z
    .object({
      channel: z.string(),
      recipient: z.string(),
      messageId: z.string(),
      incident: z.string().optional(),
    })
    .optional(),
});

const outcomeSchema = z.object({
  status: z.enum(RUN_STATUSES),
  verdict: z.enum(VERDICTS).nullable(),
});

export const NO_DETAILS: RunDetails = detailsSchema.parse({});

export function detailsOf({ id, details }: RunRecord): StoredDetails {
  return parseStored(detailsSchema, details, `run ${id}`);
}

export function outcomeOf(run: RunRecord): Pick<Run, "status" | "verdict"> {
  return parseStored(outcomeSchema, run, `run ${run.id}`);
}

/** Inside a transaction. */
export async function updateDetails(
  tables: Tables,
  runId: string,
  changes: Partial<StoredDetails>,
): Promise<void> {
  const details = detailsOf(await findRun(tables, runId));

  await tables.runs.update(runId, { details: { ...details, ...changes } });
}

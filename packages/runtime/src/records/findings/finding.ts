import type { FindingRecord, Tables } from "@watch/store";
import { z } from "zod";
import type { Finding } from "../../contracts/overview.js";
import type { RunFinding, Severity } from "../../contracts/run.js";
import { parseStored, type StateKey } from "../../state/state-table.js";

export type FindingSource = Finding["source"];

/** A problem as one run saw it. */
export interface Sighting extends RunFinding {
  source: FindingSource;
}

/** A problem across runs. */
export interface TrackedFinding extends Sighting {
  state: Finding["state"];
  /** It opened, worsened or reopened, and no model has finished looking at it since. */
  isNew: boolean;
  openedAt: number;
  changedAt: number;
  lastSeenAt: number;
  /** When the owner last heard of it. */
  toldAt: number;
  /** How severe it was then. */
  toldSeverity?: Severity;
  /** The first of an unbroken series of looks that did not see it. */
  cleanSince?: number;
  /** The first of an unbroken series of looks that saw it as less severe. */
  milderSince?: number;
  /** How often in a row it came back within a day of being resolved. */
  relapses: number;
  /** How often it came back after a clean look, whether or not it had been resolved. */
  returns: number;
  snoozedUntil?: number | "forever";
  runId: string | null;
}

export interface FindingChange {
  kind: "opened" | "reopened" | "worsened" | "reminded" | "resolved";
  finding: TrackedFinding;
  /** Why the model resolved it. */
  reason?: string;
}

export const UNRESOLVED = ["open", "snoozed"] as const;

export function isWorse(severity: Severity, than: Severity): boolean {
  return severity === "major" && than === "minor";
}

export function worstFirst(left: { severity: Severity }, right: { severity: Severity }): number {
  return Number(right.severity === "major") - Number(left.severity === "major");
}

const severitySchema = z.enum(["minor", "major"]);

const findingSchema: z.ZodType<TrackedFinding> = z.looseObject({
  key: z.string(),
  title: z.string(),
  severity: severitySchema,
  detail: z.string(),
  source: z.enum(["probe", "model"]),
  state: z.enum(["open", "snoozed", "resolved"]),
  isNew: z.boolean(),
  openedAt: z.number(),
  changedAt: z.number(),
  lastSeenAt: z.number(),
  toldAt: z.number(),
  toldSeverity: severitySchema.optional(),
  cleanSince: z.number().optional(),
  milderSince: z.number().optional(),
  relapses: z.number(),
  returns: z.number(),
  snoozedUntil: z.union([z.number(), z.literal("forever")]).optional(),
  runId: z.string().nullable(),
});

export function fromRecord(record: FindingRecord): TrackedFinding {
  const { key, title, severity, state, changedAt, details } = record;

  return parseStored(
    findingSchema,
    Object.assign({}, details, { key, title, severity, state, changedAt }),
    `finding ${key}`,
  );
}

export async function loadFindings(tables: Tables, stateKey: StateKey): Promise<TrackedFinding[]> {
  const records = await tables.findings.list({ agent: stateKey.name, host: stateKey.host });

  return records.map(fromRecord);
}

export function saveFinding(
  tables: Tables,
  stateKey: StateKey,
  finding: TrackedFinding,
): Promise<void> {
  const { key, title, severity, state, changedAt, ...details } = finding;
  const owner = { agent: stateKey.name, host: stateKey.host };

  return tables.findings.put({ ...owner, key, title, severity, state, changedAt, details });
}

/** Whether a change calls for the model: the finding opened, worsened or reopened. */
export function isFresh({ kind }: FindingChange): boolean {
  return kind !== "reminded" && kind !== "resolved";
}

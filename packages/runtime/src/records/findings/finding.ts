import type { Facts } from "@watch/checks";
import type { FindingRecord, Tables } from "@watch/store";
import { z } from "zod";
import type { Finding } from "../../contracts/overview.js";
import type { RunFinding, Severity } from "../../contracts/run.js";
import { parseStored, type StateKey } from "../../state/state-table.js";

export type FindingSource = Finding["source"];

export const severitySchema = z.enum(["minor", "major"]);

export const causeSchema = z.enum([
  "dependency_down",
  "resource_exhausted",
  "process_down",
  "exception",
  "failing_requests",
  "slowness",
  "silence",
  "security",
  "separate",
]);

const factsSchema: z.ZodType<Facts> = z
  .looseObject({
    cause: causeSchema,
    kind: z.enum(["state", "event"]),
    count: z.number(),
    firstAt: z.number(),
    lastAt: z.number(),
    recoveredAt: z.number(),
    routes: z.array(z.string()),
    share: z.number(),
    trace: z.string(),
    series: z.string(),
  })
  .partial();

const originSchema = z.object({
  /** `src/cart.js:3`. */
  place: z.string().optional(),
  /** Absent when the history of the code was not read. */
  suspects: z
    .array(
      z.object({ commit: z.string(), subject: z.string(), reason: z.string(), patch: z.string() }),
    )
    .optional(),
});

/** Where in the application's code an error comes from, and what changed there. */
export type Origin = z.infer<typeof originSchema>;

/** A problem as one run saw it. */
export interface Sighting extends RunFinding {
  source: FindingSource;
  /** The look that saw it: `disk`, `postgres:shop`, or `probe` for a Lua probe. */
  check?: string;
  facts?: Facts;
  /** Keys that earlier releases gave to it. */
  formerKeys?: string[];
  /** A notice: it is told once, and is no problem afterwards. */
  once?: boolean;
  origin?: Origin;
  /** Of a script's finding that comes from logs: when its entries were written, if they say. */
  logged?: { firstAt?: number; lastAt?: number; isReread?: boolean };
  /** A quiet window or a restart accounts for it. That is either `ongoing` or `over`. */
  excuse?: "ongoing" | "over";
}

const findingSchema = z
  .object({
    agent: z.string(),
    host: z.string(),
    key: z.string(),
    title: z.string(),
    severity: severitySchema,
    detail: z.string(),
    source: z.enum(["probe", "model"]),
    /** The key that it had when it opened, if that has changed since. */
    formerKey: z.string().optional(),
    check: z.string().optional(),
    facts: factsSchema.optional(),
    origin: originSchema.optional(),
    state: z.enum(["open", "snoozed", "resolved"]),
    /** It opened, worsened or reopened, and no model has finished looking at it since. */
    isNew: z.boolean(),
    /** Every sighting since it opened had an excuse, so it pages nobody. */
    isExcused: z.boolean().default(false),
    incidentId: z.number().optional(),
    /** It began with another incident, and is part of this one only from this time. */
    sharedSince: z.number().optional(),
    /** The largest share of requests that it has affected since it opened. */
    peakShare: z.number().optional(),
    openedAt: z.number(),
    changedAt: z.number(),
    /** By the source's own times, where it has them. */
    firstSeenAt: z.number().optional(),
    lastSeenAt: z.number(),
    /** When a look last saw it again after a clean one. */
    returnedAt: z.number().optional(),
    /** Also set while a muted finding is over, though it stays `snoozed`. */
    resolvedAt: z.number().optional(),
    /** Why a script resolved it. */
    reason: z.string().optional(),
    /** How often it happened since it opened. */
    count: z.number().optional(),
    /** The part of `count` whose evidence is used up. A run that dies leaves the rest to be read again. */
    settledCount: z.number().default(0),
    /** The worst that it has been since it opened. */
    toldSeverity: severitySchema.optional(),
    /** The first of an unbroken series of looks that did not see it, and the run of that look. */
    cleanSince: z.number().optional(),
    cleanRunId: z.string().nullish(),
    /** The first of an unbroken series of looks that saw it as less severe. */
    milderSince: z.number().optional(),
    /** How often in a row it came back within a day of being resolved. */
    relapses: z.number(),
    /** How often it came back after a clean look, whether or not it had been resolved. */
    returns: z.number(),
    snoozedUntil: z.union([z.number(), z.literal("forever")]).optional(),
    runId: z.string().nullable(),
  })
  .transform((finding) => ({ ...finding, firstSeenAt: finding.firstSeenAt ?? finding.openedAt }));

/** A problem across runs. */
export type TrackedFinding = z.infer<typeof findingSchema>;

export interface FindingChange {
  /** `retired`: it is no longer watched. `left`: its incident ended without it. */
  kind:
    | ("opened" | "reopened" | "worsened" | "resolved")
    | ("excused" | "noted" | "retired" | "left")
    | ("snoozed" | "muted" | "unsnoozed");
  finding: TrackedFinding;
}

export const UNRESOLVED = ["open", "snoozed"] as const;

export function isWorse(severity: Severity, than: Severity): boolean {
  return severity === "major" && than === "minor";
}

export function worstFirst(left: { severity: Severity }, right: { severity: Severity }): number {
  return Number(right.severity === "major") - Number(left.severity === "major");
}

/** Whether a change calls for the model. */
export function isFresh({ kind }: FindingChange): boolean {
  return kind === "opened" || kind === "reopened" || kind === "worsened";
}

/** Neither resolved nor muted for good. */
export function isStanding({ state, snoozedUntil }: TrackedFinding): boolean {
  return state !== "resolved" && snoozedUntil !== "forever";
}

/** Its last look saw it. */
export function isActive(finding: TrackedFinding): boolean {
  return isStanding(finding) && finding.cleanSince === undefined;
}

export function idOf({ agent, host, key }: Pick<TrackedFinding, "agent" | "host" | "key">): string {
  return JSON.stringify([agent, host, key]);
}

export function fromRecord({ details, ...columns }: Partial<FindingRecord>): TrackedFinding {
  return parseStored(findingSchema, Object.assign({}, details, columns), `finding ${columns.key}`);
}

export async function loadFindings(
  tables: Tables,
  { host, name }: StateKey,
): Promise<TrackedFinding[]> {
  return (await tables.findings.list({ agent: name, host })).map(fromRecord);
}

export async function loadUnresolvedFindings(tables: Tables): Promise<TrackedFinding[]> {
  return (await tables.findings.list({ states: UNRESOLVED })).map(fromRecord);
}

export function saveFinding(tables: Tables, finding: TrackedFinding): Promise<void> {
  const { agent, host, key, title, severity, state, changedAt, ...details } = finding;

  return tables.findings.put({ agent, host, key, title, severity, state, changedAt, details });
}

/** Appends each change to its finding's history, with the finding as it then was. */
export async function appendHistory(
  tables: Tables,
  changes: readonly FindingChange[],
  at: number,
): Promise<void> {
  await tables.findingHistory.append(
    changes.map(({ kind, finding: { agent, host, key, ...details } }) => ({
      ...{ agent, host, key, at, kind },
      incidentId: details.incidentId ?? null,
      details,
    })),
  );
}

/** Saves changes that no look brought about. */
export async function saveChanges(
  tables: Tables,
  changes: readonly FindingChange[],
  at: number,
): Promise<void> {
  for (const { finding } of changes) {
    await saveFinding(tables, finding);
  }

  await appendHistory(tables, changes, at);
}

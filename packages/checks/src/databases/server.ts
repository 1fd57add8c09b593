import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { CheckContext, Gap, Look, Sources } from "../check.js";
import type { Sighting } from "../sighting.js";
import { reasonOf } from "../text.js";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;

/** Long enough for a reload or a lost packet to pass. */
const RETRY_MS = 1000;

/** The server answered and refused, or the settings are wrong. It is not down. */
const NOT_DOWN =
  /authentication|password|denied|pg_hba|does not exist|unknown database|not allowed|not permitted|certificate|SSL|secure connection|NOAUTH|WRONGPASS|NOPERM|URL|sslmode|allow_privileged|DB index|ENOENT.*open /i;

/** By key, when each present problem was first seen. */
export const firstSeenSchema = z.record(z.string(), z.number());

type FirstSeen = z.output<typeof firstSeenSchema>;

/** A problem that may have to last before it is one, or before it is major. */
export interface Suspicion extends Sighting {
  afterMs?: number;
  majorAfterMs?: number;
}

/** What one query adds to a look. */
export interface Part extends Pick<Look, "samples" | "gaps"> {
  suspicions?: Suspicion[];
}

/** Joins the parts of a look, and keeps the suspicions that have lasted. */
export function conclude(
  subject: string,
  parts: readonly Part[],
  now: number,
  before: FirstSeen = {},
): { look: Omit<Look, "state">; firstSeen: FirstSeen } {
  const suspicions = parts.flatMap((part) => part.suspicions ?? []);
  const firstSeen = Object.fromEntries(suspicions.map(({ key }) => [key, before[key] ?? now]));

  const sightings = suspicions.flatMap(
    ({ afterMs = 0, majorAfterMs = Infinity, ...one }): Sighting[] => {
      const firstAt = before[one.key] ?? now;
      const severity = now - firstAt >= majorAfterMs ? "major" : one.severity;
      const facts = { kind: "state" as const, firstAt, ...one.facts };

      return now - firstAt >= afterMs ? [{ ...one, severity, facts }] : [];
    },
  );

  const samples = parts
    .flatMap((part) => part.samples ?? [])
    .map((one) => ({
      ...one,
      label: `${subject}: ${one.name.replace(/.*:/, "").replace("_", " ")}`,
    }));

  return {
    look: { sightings, samples, gaps: mergeDenials(parts.flatMap((part) => part.gaps ?? [])) },
    firstSeen,
  };
}

/** One account lacks them all, so the owner hears of it once. */
function mergeDenials(gaps: readonly Gap[]): Gap[] {
  const denials = gaps.filter(({ kind }) => kind === "denied");
  const reason = denials.map((gap) => gap.reason).join(". ");
  const hides = denials.flatMap((gap) => gap.hides ?? "*");

  return [
    ...gaps.filter(({ kind }) => kind !== "denied"),
    ...denials.slice(0, 1).map((gap) => ({ ...gap, reason, hides })),
  ];
}

/** The server's own words, without the capability's. */
export function failureOf(error: unknown): string {
  return reasonOf(error)
    .replace(/^.*? could not be read: /, "")
    .replace(/\.+$/, "");
}

export async function query<Row>(sources: Sources, name: string, text: string): Promise<Row[]> {
  return (await sources.call<{ rows: Row[] }>("sql", { name, query: text })).rows;
}

export function twice<Result>({ signal }: Sources, read: () => Promise<Result>): Promise<Result> {
  return read().catch(() => sleep(RETRY_MS, undefined, { signal }).then(read));
}

/** What the checks of all kinds of server have to say about theirs. */
export interface ServerKind {
  /** The check's id, which starts its keys and series. */
  id: string;
  /** `PostgreSQL`. */
  title: string;
  setting: "databases" | "redis";
  /** How it says that it takes no more connections. */
  full: RegExp;
  whenDown: string;
  whenFull: string;
}

/** `PostgreSQL shop`, but not `Redis redis`. */
export function nameOf({ id, title }: ServerKind, target: string): string {
  return target === id ? title : `${title} ${target}`;
}

/** What a failed first query means: the server is full, it is down, or Watch is not let in. */
export function judgeFailure(kind: ServerKind, { target }: CheckContext, error: unknown): Part {
  const subject = nameOf(kind, target);
  const reason = failureOf(error);
  const unseen: Gap = { kind: "skipped", subject, reason, hides: ["*"] };
  const series = `${kind.id}:${target}`;

  if (kind.full.test(reason)) {
    const suspicion: Suspicion = {
      key: `${kind.id}:connections:${target}`,
      severity: "major",
      title: `${subject} has no connections left`,
      detail: `It says: ${reason}. ${kind.whenFull}`,
      facts: { cause: "resource_exhausted", series: `${series}:connections` },
    };

    return { suspicions: [suspicion], gaps: [unseen] };
  }

  if (NOT_DOWN.test(reason)) {
    const remedy = `Correct ${kind.setting}.${target} in watchd.yaml, then run watchd doctor.`;

    return { gaps: [{ ...unseen, kind: "failed", remedy }] };
  }

  const suspicion: Suspicion = {
    key: `${kind.id}:down:${target}`,
    severity: "major",
    title: `${subject} cannot be reached`,
    detail: `Two tries failed: ${reason}. ${kind.whenDown}`,
    facts: { cause: "dependency_down", series: `${series}:up` },
  };

  return { suspicions: [suspicion], gaps: [unseen], samples: [{ name: `${series}:up`, value: 0 }] };
}

/** With `sql` switched off, there are none. */
export function databasesOf({ settings, has }: Sources, engine: string): string[] {
  return Object.keys(settings.databases).filter(
    (name) => has("sql") && settings.databases[name] === engine,
  );
}

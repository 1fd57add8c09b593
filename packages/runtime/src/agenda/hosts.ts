import { hostname } from "node:os";
import type { Tables } from "@watch/store";
import { z } from "zod";
import type { HostStatus } from "../contracts/overview.js";
import type { StoreContext } from "../state/context.js";
import { defineState } from "../state/state-table.js";
import { HOUR_MS, MINUTE_MS } from "../util/clock.js";
import { groupBy } from "../util/lists.js";
import { digestOf, isoTime } from "../util/text.js";

const SILENT_AFTER_MS = MINUTE_MS;

/** A host that cron starts is silent once it has missed this many passes, and at least an hour. */
const MISSED_PASSES = 3;

export type Role = HostStatus["roles"][number];

/** An agent that a scheduler's files pin to another host. */
const pinSchema = z.object({
  agent: z.string(),
  host: z.string(),
});

export type Pin = z.infer<typeof pinSchema>;

/** What the processes of one role in one folder last said of themselves. */
const presenceSchema = z.object({
  role: z.enum(["scheduler", "worker", "cron"]),
  at: z.number(),
  /** How long it may go without another word. */
  patienceMs: z.number(),
  /** Since when it has reached the store without a long gap. */
  since: z.number(),
  pins: z.array(pinSchema),
});

type Presence = z.infer<typeof presenceSchema>;

export interface Host {
  name: string;
  /** Those that it has been heard in lately. None when it is silent. */
  roles: Role[];
  lastSeenAt: number;
  pins: Pin[];
}

export interface Roster {
  hosts: Host[];
  rolesOf(host: string): Role[];
  /**
   * This host has reached the store for long enough to hold silence against another.
   * After an outage, or when all start together, everyone has been silent.
   */
  canJudge: boolean;
}

export const presences = defineState("host", presenceSchema);

export function isFleet({ store }: StoreContext): boolean {
  return store.kind === "postgres";
}

/** The name by which an agent's `host` means this machine. A SQLite store has its own for it. */
export function ownName(context: StoreContext): string {
  return isFleet(context) ? context.host : (context.project().settings.host ?? hostname());
}

export function pinsOf(context: StoreContext): Pin[] {
  const served = [ownName(context), "all", "any"];

  return context
    .project()
    .agents.flatMap(({ name, host, schedule }) =>
      schedule && host && !served.includes(host) ? { agent: name, host } : [],
    );
}

function isFresh({ at, patienceMs }: Presence, now: number): boolean {
  return now - at <= patienceMs;
}

export async function notePresence(context: StoreContext, role: Role): Promise<void> {
  const { store, host, clock } = context;

  if (!isFleet(context)) {
    return;
  }

  const name = `${role}:${digestOf(context.project().dir)}`;
  const known = await presences.list(store, host);
  const before = known.find((entry) => entry.name === name)?.value;

  await store.transaction(async (tables) => {
    const at = clock.now();
    const gapMs = at - (before?.at ?? at);

    await presences.put(
      tables,
      { host, name },
      {
        role,
        at,
        patienceMs: role === "cron" ? Math.max(HOUR_MS, MISSED_PASSES * gapMs) : SILENT_AFTER_MS,
        since: before && gapMs <= before.patienceMs / 2 ? Math.min(before.since, at) : at,
        pins: role === "worker" ? [] : pinsOf(context),
      },
    );

    for (const entry of known.filter((other) => other.name !== name && !isFresh(other.value, at))) {
      await presences.delete(tables, entry);
    }
  });
}

export async function readRoster(context: StoreContext, tables: Tables): Promise<Roster> {
  const entries = isFleet(context) ? await presences.list(tables) : [];
  const now = context.clock.now();
  const hosts = new Map<string, Host>();

  for (const [name, own] of groupBy(entries, ({ host }) => host)) {
    const all = own.map(({ value }) => value);
    const fresh = all.filter((presence) => isFresh(presence, now));

    hosts.set(name, {
      name,
      roles: [...new Set(fresh.map(({ role }) => role))],
      lastSeenAt: Math.max(...all.map(({ at }) => at)),
      pins: fresh.flatMap(({ pins }) => pins),
    });
  }

  return {
    hosts: [...hosts.values()],
    rolesOf: (host) => hosts.get(host)?.roles ?? [],
    canJudge: entries.some(
      ({ host, value }) =>
        host === context.host &&
        now - value.at <= SILENT_AFTER_MS / 2 &&
        value.at - value.since >= SILENT_AFTER_MS,
    ),
  };
}

export function schedules(roles: readonly Role[]): boolean {
  return roles.some((role) => role !== "worker");
}

export async function readHostStatus(context: StoreContext): Promise<HostStatus[]> {
  const { hosts } = await readRoster(context, context.store);

  return hosts.map(({ name, roles, lastSeenAt }) => ({
    name,
    state: roles.length > 0 ? "live" : "silent",
    roles,
    last_seen_at: isoTime(lastSeenAt),
  }));
}

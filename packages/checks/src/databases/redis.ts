import { z } from "zod";
import { defineCheck, type Look } from "../check.js";
import { counted, quoted } from "../text.js";
import { judgeConnections } from "./connections.js";
import { type Info, MAKE_REDIS_ACCOUNT, readInfo } from "./redis-info.js";
import {
  conclude,
  failureOf,
  firstSeenSchema,
  HOUR_MS,
  judgeFailure,
  nameOf,
  type Part,
  type ServerKind,
  type Suspicion,
  twice,
} from "./server.js";

const REDIS: ServerKind = {
  id: "redis",
  title: "Redis",
  setting: "redis",
  full: /max number of clients/i,
  whenDown: "See whether it runs, and read the end of its log: systemctl status 'redis*'",
  whenFull:
    "Restart the program that holds the most, or raise maxclients. To see who: redis-cli client list",
};

const SAVES = {
  rdb_last_bgsave_status: "snapshot",
  aof_last_write_status: "write to the append-only file",
  aof_last_bgrewrite_status: "rewrite of the append-only file",
};

const stateSchema = z.object({
  firstSeen: firstSeenSchema,
  /** The server's counts since its start. */
  totals: z.object({ uptime: z.number(), evicted: z.number(), rejected: z.number() }).optional(),
  evictedAt: z.number().optional(),
});

type State = z.output<typeof stateSchema>;

/** A server that may evict any key is meant to be full. */
function isCache(info: Info): boolean {
  return info.maxmemory_policy?.startsWith("allkeys") ?? false;
}

function judgeMemory(target: string, info: Info): Part {
  const bytes = Number(info.used_memory) - Number(info.mem_not_counted_for_evict ?? 0);
  const percent = Number(info.maxmemory) > 0 ? (100 * bytes) / Number(info.maxmemory) : 0;
  const isFull = percent >= 98 && info.maxmemory_policy === "noeviction";
  const series = `redis:${target}:memory`;

  const suspicion: Suspicion = {
    key: `redis:memory:${target}`,
    severity: isFull ? "major" : "minor",
    title: `${nameOf(REDIS, target)} uses ${Math.min(100, Math.floor(percent))}% of its ${info.maxmemory_human} of memory`,
    detail: `Its policy is ${info.maxmemory_policy}, so writes fail once it has nothing to evict. Raise maxmemory, or see what fills it: redis-cli --bigkeys`,
    facts: { cause: isFull ? "resource_exhausted" : "separate", series },
  };

  return {
    suspicions: percent >= 90 && !isCache(info) ? [suspicion] : [],
    samples: [{ name: series, value: bytes, unit: "bytes" }],
  };
}

function judgeSaves(target: string, info: Info): Part {
  const failed = Object.entries(SAVES).find(([field]) => info[field] === "err")?.[1];

  const suspicion: Suspicion = {
    key: `redis:save:${target}`,
    severity: "major",
    title: `${nameOf(REDIS, target)} cannot save to disk`,
    detail: `Its last ${failed} failed, and by default it then refuses writes. Check that its folder is writable and has room: redis-cli config get dir`,
    facts: { cause: "resource_exhausted" },
  };

  return { suspicions: failed ? [suspicion] : [] };
}

function sightEvictions(target: string, info: Info, count: number): Suspicion {
  return {
    key: `redis:evictions:${target}`,
    severity: "minor",
    title: `${nameOf(REDIS, target)} evicts keys to stay within ${info.maxmemory_human}`,
    detail: `It evicted ${counted(count, "key")} since the last look, under ${info.maxmemory_policy}. That is fine for a cache. If it holds sessions or jobs they are being lost: raise maxmemory.`,
    facts: { cause: "separate", count, series: `redis:${target}:evictions` },
    once: isCache(info),
  };
}

function sightRejections(target: string, info: Info, count: number): Suspicion {
  return {
    key: `redis:rejected:${target}`,
    severity: "major",
    title: `${nameOf(REDIS, target)} turned away ${counted(count, "connection")}`,
    detail: `It has ${info.connected_clients} clients now. ${REDIS.whenFull}`,
    facts: { cause: "resource_exhausted", count, series: `redis:${target}:rejected` },
  };
}

function judge(target: string, info: Info, now: number, state: State | undefined): Look<State> {
  const totals = {
    uptime: Number(info.uptime_in_seconds ?? 0),
    evicted: Number(info.evicted_keys ?? 0),
    rejected: Number(info.rejected_connections ?? 0),
  };
  const before = state?.totals ?? totals;
  const hasRestarted = totals.uptime < before.uptime;
  const rise = (name: keyof typeof totals): number =>
    Math.max(0, totals[name] - (hasRestarted ? 0 : before[name]));
  const [evicted, rejected] = [rise("evicted"), rise("rejected")];

  // Evictions come in bursts, which are one matter.
  const evictedAt = evicted > 0 ? now : state?.evictedAt;
  const isEvicting = now - (evictedAt ?? -Infinity) < (isCache(info) ? 7 * 24 : 1) * HOUR_MS;

  const counts: Part = {
    suspicions: [
      ...(isEvicting ? [sightEvictions(target, info, evicted)] : []),
      ...(rejected > 0 ? [sightRejections(target, info, rejected)] : []),
    ],
    samples: [
      { name: `redis:${target}:evictions`, value: evicted, unit: "count" },
      { name: `redis:${target}:rejected`, value: rejected, unit: "count" },
    ],
  };

  // Before version 6.2 it does not tell its limit.
  const clients = {
    used: Number(info.connected_clients),
    limit: Number(info.maxclients ?? 10_000),
  };
  const parts = [
    judgeConnections(REDIS, target, clients),
    judgeMemory(target, info),
    judgeSaves(target, info),
    counts,
  ];
  const { look, firstSeen } = conclude(nameOf(REDIS, target), parts, now, state?.firstSeen);

  return {
    ...look,
    events: hasRestarted
      ? [
          {
            kind: "restart",
            title: `${nameOf(REDIS, target)} restarted`,
            at: now - 1000 * totals.uptime,
          },
        ]
      : [],
    summary: `Redis ${quoted(target)}: ${quoted(info.used_memory_human ?? "")} used, ${counted(clients.used, "client")}`,
    state: { firstSeen, totals, evictedAt },
  };
}

export const redisCheck = defineCheck({
  id: "redis",
  declaration: {
    title: "Redis",
    needs: "It looks at each server in `redis`, with `INFO` alone.",
    raises: {
      "redis:down:*": "Two tries to connect, a second apart, failed.",
      "redis:memory:*":
        "90% of `maxmemory` is used, unless the policy may evict any key. At 98% under `noeviction` it is major.",
      "redis:evictions:*": "Keys were evicted. Under an `allkeys` policy this is told once.",
      "redis:save:*": "The last snapshot, or the last write to the append-only file, failed.",
      "redis:connections:*": "80% of `maxclients` are connected. At 95% it is major.",
      "redis:rejected:*": "Connections were turned away since the last look.",
    },
  },
  state: stateSchema,
  targets: ({ settings, has }) => (has("redis") ? settings.redis : []),

  async look(context) {
    const { target, now, state } = context;

    try {
      return judge(target, await twice(context, () => readInfo(context, target)), now, state);
    } catch (error) {
      const reason = failureOf(error);

      if (reason.startsWith("NOPERM")) {
        return {
          gaps: [
            { kind: "denied", subject: nameOf(REDIS, target), reason, remedy: MAKE_REDIS_ACCOUNT },
          ],
        };
      }

      const { look, firstSeen } = conclude(
        nameOf(REDIS, target),
        [judgeFailure(REDIS, context, error)],
        now,
        state?.firstSeen,
      );

      return { ...look, state: { ...state, firstSeen } };
    }
  },
});

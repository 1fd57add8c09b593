import type { RouteCounts } from "@watch/logs";
import { z } from "zod";
import { countsSchema, sumRequests } from "../logs/request-counts.js";
import type { Series } from "../series.js";
import { BUCKET_MINUTES, BUCKET_MS, HOUR_MS } from "../time.js";
import { episodeSchema, stepEpisode } from "./episode.js";
import { flowSchema, newFlow, stepFlow } from "./flow.js";
import { GAUGES, type Gauge, VISIT_REQUESTS } from "./gauges.js";

/** The name of the whole site, among routes. */
export const SITE = "site";

/** Fewer requests than this say too little, and wait for those of later buckets. */
const MIN_REQUESTS = 4;
const MAX_POOL_MS = 6 * HOUR_MS;
const PRIMING_SAMPLES = 5;

/** The requests of the whole site, or of one route. */
export const scopeSchema = z.object({
  firstAt: z.number(),
  lastAt: z.number(),
  flow: flowSchema,
  /** The requests in a bucket, lately, while few were refused. */
  calmPace: z.number(),
  /** What was usual for the hour in those same buckets. A holiday has far fewer. */
  calmUsual: z.number().default(0),
  /** How many should have come since the latest sample, at that pace or at this hour's. */
  due: z.number().default(0),
  pool: z.object({ since: z.number(), counts: countsSchema }).optional(),
  /** By the id of each gauge, how many samples it has given, and any episode. */
  samples: z.record(z.string(), z.number()),
  episodes: z.record(z.string(), episodeSchema.optional()),
  /** When the latest sample was taken. */
  sampledAt: z.number().optional(),
});

export type Scope = z.output<typeof scopeSchema>;

export interface Step {
  name: string;
  at: number;
  counts: RouteCounts;
  /** How many of them count as traffic. */
  traffic: number;
  mayStop: boolean;
}

export function newScope(at: number, count: number): Scope {
  return {
    firstAt: at,
    lastAt: at,
    flow: newFlow(count),
    calmPace: count,
    calmUsual: 0,
    due: 0,
    samples: {},
    episodes: {},
  };
}

export function seriesOf(name: string, gauge?: Gauge): { name: string; label: string } {
  const label = gauge?.label ?? "requests";

  return name === SITE
    ? {
        name: gauge?.siteName ?? "requests",
        label: label.replace(/^./, (first) => first.toUpperCase()),
      }
    : { name: `route:${name}:${gauge?.id ?? "requests"}`, label: `${name}: ${label}` };
}

function stepGauge(scope: Scope, series: Series, gauge: Gauge, { name, at }: Step): void {
  const { since, counts } = scope.pool as NonNullable<Scope["pool"]>;
  const measured = gauge.measure(counts);

  if (!measured) {
    return;
  }

  const sample = { ...seriesOf(name, gauge), unit: gauge.unit };
  const earlier = scope.samples[gauge.id] ?? 0;

  scope.samples[gauge.id] = earlier + 1;

  // Most routes never fail. Their shares get a series with the first failure, after the zeros so far.
  if (name !== SITE && gauge.unit === "percent" && !series.has(sample.name)) {
    if (measured.value === 0) {
      return;
    }

    for (let ago = Math.min(earlier, PRIMING_SAMPLES); ago > 0; ago -= 1) {
      series.observe({ ...sample, at: since - ago * BUCKET_MS, value: 0 });
    }
  }

  const judgement = series.observe({ ...sample, at, value: measured.value });
  const reading = {
    ...measured,
    since,
    at,
    total: counts.count,
    due: scope.due,
    isShare: gauge.unit === "percent",
    judgement,
  };
  const episode = scope.episodes[gauge.id];
  const isHarmful = gauge.isHarmful(reading, { isSite: name === SITE, episode });

  if (isHarmful) {
    series.markFault(sample.name);
  }

  scope.episodes[gauge.id] = stepEpisode(episode, reading, isHarmful, gauge.hasLasted);
}

/** The quieter a site is, the longer it takes to know its pace. */
function followCalmPace(scope: Scope, { count, statuses }: RouteCounts, usual: number): void {
  const isCalm =
    count > 0
      ? (statuses[404] ?? 0) + (statuses[429] ?? 0) <= count / 10
      : !scope.episodes[404] && !scope.episodes[429];
  const buckets = Math.min(24, Math.max(4, (4 * VISIT_REQUESTS) / scope.calmPace));

  if (isCalm) {
    scope.calmPace += (count - scope.calmPace) / buckets;
    scope.calmUsual += (usual - scope.calmUsual) / buckets;
  }
}

/** Takes one bucket's requests into a scope's series and episodes. */
export function stepScope(scope: Scope, series: Series, step: Step): void {
  const { name, at, counts, traffic, mayStop } = step;

  // The first bucket is only a part of one.
  const usual =
    at > scope.firstAt
      ? stepFlow(scope.flow, series, { ...seriesOf(name), at, count: traffic, mayStop })
      : undefined;
  const byHour = usual?.basis === "hour" || usual?.basis === "weekday" ? usual.expected : 0;

  followCalmPace(scope, counts, byHour * BUCKET_MINUTES);

  const todaysShare = Math.min(1, scope.calmPace / (scope.calmUsual || 1));

  scope.due += Math.max(scope.calmPace, todaysShare * byHour * BUCKET_MINUTES);

  if (counts.count === 0) {
    return;
  }

  const pool = scope.pool && at - scope.pool.since < MAX_POOL_MS ? scope.pool : undefined;

  scope.lastAt = at;
  scope.pool = {
    since: pool?.since ?? at,
    counts: pool ? sumRequests([pool.counts, counts]) : counts,
  };

  if (scope.pool.counts.count >= MIN_REQUESTS) {
    for (const gauge of GAUGES) {
      stepGauge(scope, series, gauge, step);
    }

    scope.pool = undefined;
    scope.due = 0;
    scope.sampledAt = at;
  }
}

import type { Bucket } from "@watch/logs";
import type { Sources } from "../check.js";
import { countBetween, sumRequests } from "../logs/request-counts.js";
import type { Sighting } from "../sighting.js";
import { listed } from "../text.js";
import { BUCKET_MS } from "../time.js";
import { clockTime, seconds } from "../wording.js";

const HANG_MS = 10_000;
const MIN_HANGS = 10;
const MIN_SHARE = 0.25;

/**
 * Requests that hang until the visitor or the proxy gives up, which is wrong whatever is usual.
 * A long poll does so too, but on one route.
 */
export function sightHangs(buckets: readonly Bucket[], sources: Sources): Sighting[] {
  const latest = buckets.filter(({ routes }) => Object.keys(routes).length > 0).slice(-2);
  const entries = latest.flatMap(({ routes }) => Object.entries(routes));
  const at = latest[0]?.at ?? sources.now;

  const hung = entries.flatMap(([name, counts]) => {
    const abandoned = (counts.statuses[499] ?? 0) + (counts.statuses[504] ?? 0);
    const count = Math.min(abandoned, countBetween(counts.durations, HANG_MS));

    return count > 0 ? [{ name, count, counts }] : [];
  });

  const routes = [...new Set(hung.map(({ name }) => name))];
  const count = hung.reduce((sum, route) => sum + route.count, 0);
  const total = entries.reduce((sum, [, counts]) => sum + counts.count, 0);
  const usual = sources.series.usual("latency:p50", at);
  const isHabit = usual.basis === "weekday" && usual.high >= HANG_MS;

  if (routes.length < 2 || count < Math.max(MIN_HANGS, MIN_SHARE * total) || isHabit) {
    return [];
  }

  const { durations } = sumRequests(hung.map(({ counts }) => counts));
  const longestMs = Math.max(...Object.keys(durations).map(Number));

  return [
    {
      key: "traffic:hanging",
      severity: "major",
      title: `Requests hang: ${count} of ${total} were given up after up to ${seconds(longestMs)}, since ${clockTime(at, sources)}`,
      detail: `It shows on ${listed(routes, 5)}. Look for a lock in the database, a pool of connections or workers that is used up, or an outside service that does not answer.`,
      facts: {
        cause: "slowness",
        kind: "state",
        count,
        firstAt: at,
        lastAt: Math.min(sources.now, (latest.at(-1)?.at ?? at) + BUCKET_MS),
        routes,
        share: count / total,
        series: "latency:p95",
      },
    },
  ];
}

import type { Group } from "@watch/logs";
import { z } from "zod";
import type { Gap } from "../check.js";
import { HOUR_MS } from "../time.js";
import type { Logs } from "./read-logs.js";
import { countBetween } from "./request-counts.js";

/** A route that nobody asks for again is given up on after this long. */
const PATIENCE_MS = 3 * HOUR_MS;
const MIN_FAILURES = 2;

/** A route that fails more often in one look is busy, so its silence means that it has gone. */
const MAX_FAILURES_IN_LOOK = 4;

/** When more fail, or none is served, the fault is the site's, and other routes show its end. */
const MAX_ROUTES = 2;

/** By the key of their error, the routes that have given only 5xx since they failed. */
export const failingRoutesSchema = z.record(
  z.string(),
  z.object({ route: z.string(), count: z.number(), at: z.number() }),
);

type FailingRoutes = z.output<typeof failingRoutesSchema>;

export function followFailingRoutes(
  before: FailingRoutes,
  errors: Iterable<Group>,
  { buckets }: Logs,
  now: number,
): FailingRoutes {
  const all = { ...before };
  const answered = new Set(
    buckets.flatMap(({ routes }) =>
      Object.entries(routes)
        .filter(([, { statuses }]) => countBetween(statuses, 100, 499) > 0)
        .map(([route]) => route),
    ),
  );

  for (const { key, request, count } of errors) {
    if (count > MAX_FAILURES_IN_LOOK) {
      delete all[key];
    } else if (request && (answered.size > 0 || key in before)) {
      const route = `${request.method} ${request.route}`;

      all[key] = { route, count: (before[key]?.count ?? 0) + count, at: now };
    }
  }

  const isWidespread = new Set(Object.values(all).map(({ route }) => route)).size > MAX_ROUTES;

  return Object.fromEntries(
    Object.entries(all).filter(
      ([, { route, at }]) => !isWidespread && now - at < PATIENCE_MS && !answered.has(route),
    ),
  );
}

/** On a quiet site, half an hour with no failure may be half an hour with no request. */
export function gapsForUntried(failing: FailingRoutes, now: number): Gap[] {
  return Object.entries(failing)
    .filter(([, { count, at }]) => count >= MIN_FAILURES && at < now)
    .map(([key, { route }]) => ({
      kind: "skipped",
      subject: route,
      reason: "no request to it has succeeded since it failed",
      hides: [`log:${key}`],
    }));
}

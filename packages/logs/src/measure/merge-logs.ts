import type { Durations } from "./durations.js";

/** A few requests fall either side of a bucket's edge, or are given up before they are answered. */
const MAX_DIFFERENCE = 0.05;

export interface RouteCounts {
  count: number;
  statuses: Record<string, number>;
  durations: Durations;
}

export type ByRoute = Record<string, RouteCounts>;

function totalOf(routes: ByRoute): number {
  return Object.values(routes).reduce((sum, { count }) => sum + count, 0);
}

/** A proxy may serve further routes by itself, and adds failures when the application is down. */
function isEchoOf(proxy: ByRoute, application: ByRoute): boolean {
  const difference = Object.entries(application)
    .flatMap(([name, { statuses }]) =>
      Object.entries(statuses).map(([status, count]) =>
        Math.abs(count - (proxy[name]?.statuses[status] ?? 0)),
      ),
    )
    .reduce((sum, count) => sum + count, 0);

  const total = totalOf(application);

  // Two busy servers behind one balancer are alike too, but differ by the root of their count.
  return difference <= Math.min(MAX_DIFFERENCE * total, Math.sqrt(total) / 2);
}

/**
 * Leaves out each log that repeats the requests of another, as an application's repeats its
 * proxy's. Its durations are kept where the other has none.
 */
function withoutEchoes(logs: readonly ByRoute[]): ByRoute[] {
  const kept: ByRoute[] = [];

  for (const log of logs.toSorted((left, right) => totalOf(right) - totalOf(left))) {
    const original = kept.find((other) => isEchoOf(other, log));

    for (const [name, counts] of Object.entries(original ?? {})) {
      if (Object.keys(counts.durations).length === 0) {
        counts.durations = log[name]?.durations ?? {};
      }
    }

    kept.push(...(original ? [] : [log]));
  }

  return kept;
}

function addTo(sums: Record<string, number>, more: Record<string, number>): void {
  for (const [key, count] of Object.entries(more)) {
    sums[key] = (sums[key] ?? 0) + count;
  }
}

export function addRoute(routes: ByRoute, name: string, counts: RouteCounts): void {
  const total = routes[name];

  if (total) {
    total.count += counts.count;
    addTo(total.statuses, counts.statuses);
    addTo(total.durations, counts.durations);
  } else {
    routes[name] = counts;
  }
}

/** The requests of all logs over one stretch of time, each counted once. */
export function mergeLogs(logs: readonly ByRoute[]): ByRoute {
  const routes: ByRoute = {};

  for (const [name, counts] of withoutEchoes(logs).flatMap(Object.entries)) {
    addRoute(routes, name, counts);
  }

  return routes;
}

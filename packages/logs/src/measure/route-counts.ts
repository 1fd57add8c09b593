import { OTHER_ROUTE, outcomeOf, type Route } from "../group/routes.js";
import type { Request } from "../parse/line.js";
import { binOf, millisecondsOf } from "./durations.js";
import { addRoute, type ByRoute, mergeLogs, type RouteCounts } from "./merge-logs.js";

/** For each outcome apart, so that a scanner's paths cannot crowd out a real route. */
const MAX_ROUTES = { answered: 150, refused: 30, failed: 30 };

const OTHER: Route = { method: "", path: OTHER_ROUTE };

interface Counts {
  statuses: Map<number, number>;
  bins: Map<number, number>;
}

function increase(counts: Map<number, number>, key: number): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

function toRouteCounts({ statuses, bins }: Counts): RouteCounts {
  return {
    count: [...statuses.values()].reduce((sum, count) => sum + count, 0),
    statuses: Object.fromEntries(statuses),
    durations: Object.fromEntries([...bins].map(([bin, count]) => [millisecondsOf(bin), count])),
  };
}

/** The requests of one stretch of time, by route and by the log that tells of them. */
export class RouteTable {
  readonly #counts = new Map<Route, Map<string, Counts>>();
  readonly #room = { ...MAX_ROUTES };

  add(log: string, route: Route, { status, durationMs }: Request): void {
    const byLog = this.#counts.get(route) ?? this.#open(route, status);
    let counts = byLog.get(log);

    if (!counts) {
      counts = { statuses: new Map(), bins: new Map() };
      byLog.set(log, counts);
    }

    increase(counts.statuses, status);

    // A WebSocket's duration is how long its visitor stayed.
    if (durationMs !== undefined && status !== 101) {
      increase(counts.bins, binOf(durationMs));
    }
  }

  byName(nameOf: (route: Route) => string): ByRoute {
    const logs = new Map<string, ByRoute>();

    for (const [route, byLog] of this.#counts) {
      for (const [log, counts] of byLog) {
        const routes = logs.get(log) ?? {};

        addRoute(routes, route === OTHER ? OTHER_ROUTE : nameOf(route), toRouteCounts(counts));
        logs.set(log, routes);
      }
    }

    return mergeLogs([...logs.values()]);
  }

  #open(route: Route, status: number): Map<string, Counts> {
    const counted = this.#room[outcomeOf(status)]-- > 0 ? route : OTHER;
    const byLog = this.#counts.get(counted) ?? new Map<string, Counts>();

    this.#counts.set(counted, byLog);

    return byLog;
  }
}

import { OTHER_ROUTE, outcomeOf, type Route } from "../group/routes.js";
import type { Request } from "../parse/line.js";
import { binOf, type Durations, millisecondsOf } from "./durations.js";

/** For each outcome apart, so that a scanner's paths cannot crowd out a real route. */
const MAX_ROUTES = { answered: 150, refused: 30, failed: 30 };

const OTHER: Route = { method: "", path: OTHER_ROUTE };

export interface RouteCounts {
  count: number;
  statuses: Record<string, number>;
  durations: Durations;
}

interface Counts {
  statuses: Map<number, number>;
  bins: Map<number, number>;
}

function increase(counts: Map<number, number>, key: number): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** The requests of one stretch of time, by route. */
export class RouteTable {
  readonly #counts = new Map<Route, Counts>();
  readonly #room = { ...MAX_ROUTES };

  add(route: Route, { status, durationMs }: Request): void {
    const counts = this.#counts.get(route) ?? this.#open(route, status);

    increase(counts.statuses, status);

    // A WebSocket's duration is how long its visitor stayed.
    if (durationMs !== undefined && status !== 101) {
      increase(counts.bins, binOf(durationMs));
    }
  }

  byName(nameOf: (route: Route) => string): Record<string, RouteCounts> {
    const routes: Record<string, RouteCounts> = {};

    for (const [route, { statuses, bins }] of this.#counts) {
      const name = route === OTHER ? OTHER_ROUTE : nameOf(route);
      const total = routes[name] ?? { count: 0, statuses: {}, durations: {} };

      for (const [status, count] of statuses) {
        total.count += count;
        total.statuses[status] = (total.statuses[status] ?? 0) + count;
      }

      for (const [bin, count] of bins) {
        const milliseconds = millisecondsOf(bin);

        total.durations[milliseconds] = (total.durations[milliseconds] ?? 0) + count;
      }

      routes[name] = total;
    }

    return routes;
  }

  #open(route: Route, status: number): Counts {
    const counted = this.#room[outcomeOf(status)]-- > 0 ? route : OTHER;
    const counts = this.#counts.get(counted) ?? { statuses: new Map(), bins: new Map() };

    this.#counts.set(counted, counts);

    return counts;
  }
}

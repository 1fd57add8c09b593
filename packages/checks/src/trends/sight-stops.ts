import type { RouteCounts } from "@watch/logs";
import type { Sources } from "../check.js";
import type { Sighting } from "../sighting.js";
import { BUCKET_MINUTES, DAY_MS, HOUR_MS } from "../time.js";
import { clockTime, rate } from "../wording.js";
import { isByTheClock, type Stop, stopOf } from "./flow.js";
import { isHealthCheck, type Site, visitsIn } from "./routes.js";
import { type Scope, SITE, seriesOf } from "./scope.js";

const MAX_ROUTES_RAISED = 3;

/** Monitors ask for so many routes at most. Of the other requests, this share is nearly all. */
const MAX_MONITORED_ROUTES = 2;
const NEARLY_ALL = 0.7;

/** The log reader may learn that `/blog/hello` is one of `/blog/:slug`, and count it there. */
function isRenamed(name: string, names: readonly string[]): boolean {
  const parts = name.split("/");

  return names
    .map((other) => other.split("/"))
    .some(
      (other) =>
        other.join("/") !== name &&
        other.length === parts.length &&
        other.every((part, index) => part === parts[index] || part.startsWith(":")),
    );
}

/** A route that one crawl or import used for an hour is not missed afterwards. */
function isEstablished(scope: Scope, site: Scope): boolean {
  return scope.firstAt - site.firstAt <= HOUR_MS / 4 || scope.lastAt - scope.firstAt >= DAY_MS;
}

function paceOf(scopes: readonly Scope[]): number {
  return scopes.reduce(
    (sum, { flow }) => sum + (flow.lull?.usual ?? flow.lull?.pace ?? flow.pace),
    0,
  );
}

/** A load balancer's checks go on when no visitor gets through, and can outnumber the visitors. */
function areOnlyMonitorsLeft(routes: readonly Scope[]): boolean {
  const monitored = routes.filter(({ flow }) => !flow.lull && isByTheClock(flow));
  const visited = routes.filter((route) => !monitored.includes(route));
  const silent = visited.filter(({ flow }) => flow.lull);

  return monitored.length <= MAX_MONITORED_ROUTES && paceOf(silent) >= NEARLY_ALL * paceOf(visited);
}

function stopOfVisitors(stops: readonly Stop[], site: Scope, routes: readonly Scope[]): Stop {
  return {
    since: Math.min(...stops.map(({ since }) => since)),
    perMinute: site.flow.last / BUCKET_MINUTES,
    usualPerMinute: paceOf(routes) / BUCKET_MINUTES,
  };
}

function sight(name: string, stop: Stop, sources: Sources): Sighting {
  const isSite = name === SITE;
  const subject = isSite ? "Traffic" : `Traffic to ${name}`;
  const now = stop.perMinute > 0 ? rate(stop.perMinute) : "no requests";

  return {
    key: isSite ? "traffic:stopped" : `unused:${name}`,
    severity: isSite ? "major" : "minor",
    title: `${subject} has stopped: ${now} since ${clockTime(stop.since, sources)}, usually ${rate(stop.usualPerMinute)}`,
    detail: isSite
      ? "Open the site from outside. Then look at DNS, the certificate, the load balancer and the web server, and at whether it still writes its access log."
      : "The rest of the site is in use. Try the page or client that leads there.",
    facts: {
      cause: "silence",
      kind: "state",
      firstAt: stop.since,
      series: seriesOf(name).name,
      ...(isSite ? { share: 1 } : { routes: [name] }),
    },
  };
}

/** Traffic that has stopped: all of it, or else that of single routes. */
export function sightStops(
  state: Site,
  open: Record<string, RouteCounts>,
  sources: Sources,
): Sighting[] {
  const { site, routes, ranks } = state;

  if (!site) {
    return [];
  }

  const whole = stopOf(site.flow, visitsIn(state, open), sources.now);

  if (whole) {
    return [sight(SITE, whole, sources)];
  }

  const stops = Object.entries(routes).flatMap(([name, scope]) => {
    const stop = stopOf(scope.flow, open[name]?.count ?? 0, sources.now);
    const later = Object.keys(ranks).filter(
      (other) => (routes[other]?.firstAt ?? Number.POSITIVE_INFINITY) > scope.firstAt,
    );

    return stop && isEstablished(scope, site) && !isRenamed(name, later) ? [{ name, ...stop }] : [];
  });

  // At an hour with no visitors, only the health checks show that nothing gets through.
  const unchecked = stops.find(({ name }) => isHealthCheck(name));

  if (unchecked && Object.values(routes).every(({ lastAt }) => lastAt <= unchecked.since)) {
    return [sight(SITE, unchecked, sources)];
  }

  if (stops.length > 1 && areOnlyMonitorsLeft(Object.values(routes))) {
    return [sight(SITE, stopOfVisitors(stops, site, Object.values(routes)), sources)];
  }

  return stops.slice(0, MAX_ROUTES_RAISED).map((stop) => sight(stop.name, stop, sources));
}

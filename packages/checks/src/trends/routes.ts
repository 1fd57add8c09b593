import type { RouteCounts } from "@watch/logs";
import { z } from "zod";
import { countBetween, NO_REQUESTS, sumRequests } from "../logs/request-counts.js";
import type { Series } from "../series.js";
import { BUCKET_MS, DAY_MS, HOUR_MS, NEW_NORMAL_MS } from "../time.js";
import type { Slice } from "./feed.js";
import { isStopped } from "./flow.js";
import { newScope, SITE, scopeSchema, stepScope } from "./scope.js";

export const MAX_ROUTES = 20;
const MAX_CANDIDATES = 100;
const OTHER_ROUTES = "(other)";

/** What load balancers and monitors ask for, whether or not a visitor can get through. */
const HEALTH_CHECK =
  /\/_?(?:health(?:z|[-_]?check)?|(?:ready|live)z?|readiness|liveness|ping|up|metrics)\/?$/i;

/** A route's rank halves in a day. */
const FADING = 0.5 ** (BUCKET_MS / DAY_MS);

export const siteSchema = z.object({
  site: scopeSchema.optional(),
  routes: z.record(z.string(), scopeSchema),
  /** By route, how busy it has been. Only answered requests count, so a scanner's paths have none. */
  ranks: z.record(z.string(), z.number()),
  /** By symptom, until when a finding on the whole site spoke for its routes. */
  spokenUntil: z.record(z.string(), z.number()),
  /** While traffic has stopped, the routes that stopped with it. */
  missed: z.array(z.string()).optional(),
});

export type Site = z.output<typeof siteSchema>;

function rankRoutes(site: Site, counts: Record<string, RouteCounts>): void {
  const { ranks } = site;

  for (const name in ranks) {
    ranks[name] = (ranks[name] ?? 0) * FADING;
  }

  // The root keeps one burst from outranking a route that is used all day.
  for (const [name, { statuses }] of Object.entries(counts)) {
    const answered = name === OTHER_ROUTES ? 0 : countBetween(statuses, 100, 399);

    if (answered > 0) {
      ranks[name] = (ranks[name] ?? 0) + Math.sqrt(answered);
    }
  }

  if (Object.keys(ranks).length > 2 * MAX_CANDIDATES) {
    const ranked = Object.entries(ranks).sort(([, left], [, right]) => right - left);

    site.ranks = Object.fromEntries(
      ranked.filter(([name], index) => index < MAX_CANDIDATES || name in site.routes),
    );
  }
}

/** A route takes another's place only when it is clearly busier, and that one is not in trouble. */
function chooseRoutes({ routes, ranks }: Site, { at, counts }: Slice<RouteCounts>): void {
  const rankOf = (name: string): number => ranks[name] ?? 0;
  const newcomers = Object.keys(counts)
    .filter((name) => rankOf(name) > 1.5 && !(name in routes))
    .sort((left, right) => rankOf(right) - rankOf(left))
    .slice(0, MAX_ROUTES);

  for (const name of newcomers) {
    if (Object.keys(routes).length >= MAX_ROUTES) {
      const [weakest] = Object.entries(routes)
        .filter(
          ([, { episodes, flow }]) => !isStopped(flow) && !Object.values(episodes).some(Boolean),
        )
        .map(([route]) => route)
        .sort((left, right) => rankOf(left) - rankOf(right));

      if (weakest === undefined || rankOf(name) < 2 * rankOf(weakest) + 3) {
        return;
      }

      delete routes[weakest];
    }

    routes[name] = newScope(at, counts[name]?.count ?? 0);
  }
}

export function isHealthCheck(route: string): boolean {
  return HEALTH_CHECK.test(route);
}

/**
 * How many of these requests show that visitors come. What a scanner asks for in vain does not, and
 * neither does a small nightly export while the routes that stopped stay silent.
 */
export function visitsIn(
  { site, routes, missed = [] }: Site,
  counts: Record<string, RouteCounts>,
): number {
  const visits = Object.entries(counts)
    .filter(([name]) => !isHealthCheck(name))
    .reduce(
      (sum, [name, { count, statuses }]) =>
        sum + count - (name in routes ? 0 : (statuses[404] ?? 0)),
      0,
    );

  const isBack = missed.length === 0 || missed.some((name) => counts[name]);

  return isBack || visits >= (site?.flow.lull?.usual ?? 0) / 2 ? visits : 0;
}

function routesSilentSince({ routes }: Site, since: number): string[] {
  return Object.entries(routes)
    .filter(([, { lastAt }]) => since - HOUR_MS <= lastAt && lastAt <= since)
    .map(([name]) => name);
}

/** Takes one bucket of requests into the series of the site and of its busiest routes. */
export function stepSite(state: Site, series: Series, slice: Slice<RouteCounts>): void {
  const { at, counts } = slice;
  const all = sumRequests(Object.values(counts));

  if (!state.site && all.count === 0) {
    return;
  }

  rankRoutes(state, counts);
  chooseRoutes(state, slice);

  const traffic = visitsIn(state, counts);

  state.site ??= newScope(at, traffic);
  stepScope(state.site, series, { name: SITE, at, counts: all, traffic, mayStop: true });

  const { flow } = state.site;

  state.missed = isStopped(flow)
    ? (state.missed ?? routesSilentSince(state, flow.lull?.since ?? at))
    : undefined;

  const isCrowded = countBetween(counts[OTHER_ROUTES]?.statuses ?? {}, 100, 399) > 0;

  for (const [name, scope] of Object.entries(state.routes)) {
    const own = counts[name] ?? NO_REQUESTS;
    const mayStop = !isCrowded && (!flow.lull || isHealthCheck(name));

    stepScope(scope, series, { name, at, counts: own, traffic: own.count, mayStop });

    if (at - scope.lastAt > (isStopped(scope.flow) && mayStop ? NEW_NORMAL_MS : 7 * DAY_MS)) {
      delete state.routes[name];
    }
  }
}

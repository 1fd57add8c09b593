import type { Sources } from "../check.js";
import type { Cause, Sighting } from "../sighting.js";
import { counted, listed } from "../text.js";
import { clockTime, percent, rangeInSeconds, seconds } from "../wording.js";
import { type Episode, isOngoing } from "./episode.js";
import { GAUGES, type Gauge, type Symptom } from "./gauges.js";
import type { Site } from "./routes.js";
import { type Scope, SITE, seriesOf } from "./scope.js";

const MAX_ROUTES_RAISED = 3;
const MIN_REFUSING_ROUTES = { withHome: 3, without: 6 };

const SYMPTOMS: Record<Symptom, { cause: Cause; verb: string; advice: string }> = {
  failing: {
    cause: "failing_requests",
    verb: "fail",
    advice: "Look at the application's errors from that time, and at the last deploy.",
  },
  throttled: {
    cause: "failing_requests",
    verb: "are throttled with 429",
    advice:
      "Look at the rate limits, and at whether all visitors now seem to come from one address.",
  },
  gone: {
    cause: "failing_requests",
    verb: "get 404",
    advice:
      "It used to answer. Look at the routes in the last deploy, and at the proxy's settings.",
  },
  refused: {
    cause: "failing_requests",
    verb: "are refused with 401 or 403",
    advice: "Look at the firewall, the proxy's access rules, and any key that has expired.",
  },
  slow: {
    cause: "slowness",
    verb: "are slow",
    advice: "Look for a slow query, a lock or a slow outside service, and at the last deploy.",
  },
};

interface Trouble {
  name: string;
  gauge: Gauge;
  episode: Episode;
}

function troubleOf(name: string, scope: Scope, symptom: Symptom, now: number): Trouble[] {
  return GAUGES.filter((gauge) => gauge.symptom === symptom)
    .flatMap((gauge) => {
      const episode = scope.episodes[gauge.id];

      return isOngoing(episode, now) ? [{ name, gauge, episode }] : [];
    })
    .sort((left, right) => Number(right.episode.isRaised) - Number(left.episode.isRaised))
    .slice(0, 1);
}

function describe({ name, gauge, episode: { value, usual } }: Trouble): string {
  if (gauge.symptom !== "slow") {
    const subject = name === SITE ? "all requests" : `requests to ${name}`;
    const usually = usual.expected > 0 ? percent(usual.expected) : "none";

    return `${percent(value)} of ${subject} ${SYMPTOMS[gauge.symptom].verb}, usually ${usually}`;
  }

  const typical = name === SITE ? "A typical request" : name;
  const tail = name === SITE ? "One request in 20" : `One request in 20 to ${name}`;

  return `${gauge.id === "p50" ? typical : tail} takes ${seconds(value)}, usually ${rangeInSeconds(usual.low, usual.high)}`;
}

function isMajor({ name, gauge, episode: { value } }: Trouble): boolean {
  if (gauge.symptom === "slow") {
    return gauge.id === "p50" && (name === SITE || value >= 2000);
  }

  return value >= (name === SITE ? 10 : 25);
}

function sight(
  trouble: Trouble,
  routes: readonly Trouble[],
  state: Site,
  sources: Sources,
): Sighting {
  const { name, gauge, episode } = trouble;
  const { cause, advice } = SYMPTOMS[gauge.symptom];
  const names = routes.map((route) => route.name);

  const pace = (name === SITE ? state.site : state.routes[name])?.flow.pace ?? 0;
  const scopeShare = Math.min(1, pace / (state.site?.flow.pace || 1));
  const tailShare = gauge.id === "p50" ? 1 : 0.05;
  const share = scopeShare * (gauge.unit === "percent" ? episode.value / 100 : tailShare);

  const among = gauge.unit === "percent" ? `${episode.affected} of ` : "This is over ";
  const where = name === SITE && names.length > 0 ? ` It shows on ${listed(names, 5)}.` : "";

  return {
    key: `${gauge.symptom}:${name}`,
    severity: isMajor(trouble) ? "major" : "minor",
    title: `${describe(trouble)}, since ${clockTime(episode.since, sources)}`,
    detail: `${among}${counted(episode.total, "request")} so far.${where} ${advice}`,
    facts: {
      cause,
      kind: "state",
      firstAt: episode.since,
      lastAt: episode.until,
      routes: names,
      share,
      series: seriesOf(name, gauge).name,
    },
  };
}

/** One route in trouble speaks for itself, and for several the site does. */
function sightSymptom(symptom: Symptom, state: Site, site: Scope, sources: Sources): Sighting[] {
  const [whole] = troubleOf(SITE, site, symptom, sources.now);
  const routes = Object.entries(state.routes)
    .flatMap(([name, scope]) => troubleOf(name, scope, symptom, sources.now))
    .sort(
      (left, right) =>
        left.episode.since - right.episode.since || right.episode.total - left.episode.total,
    );
  const raised = routes.filter(({ episode }) => episode.isRaised);

  // A forgotten tab whose session has expired is refused on a few routes all night.
  if (symptom === "refused") {
    const hasHome = routes.some(({ name }) => name === "GET /");
    const isWidespread =
      whole?.episode.isRaised &&
      routes.length >= MIN_REFUSING_ROUTES[hasHome ? "withHome" : "without"];

    return isWidespread ? [sight(whole, routes, state, sources)] : [];
  }

  function sightRoute(route: Trouble): Sighting {
    route.episode.isTold = true;

    return sight(route, [route], state, sources);
  }

  // When no route has slowed down, the site has only been asked for more of its slow ones.
  const isOtherMix =
    symptom === "slow" &&
    routes.length === 0 &&
    Object.values(state.routes).some(
      ({ sampledAt = 0 }) => sampledAt >= (whole?.episode.since ?? 0),
    );

  if (whole?.episode.isRaised && !isOtherMix && (routes.length !== 1 || raised.length === 0)) {
    state.spokenUntil[symptom] = routes.length > 1 ? whole.episode.until : 0;

    // A route that has its own finding keeps it, or it would be called recovered.
    return [
      sight(whole, routes, state, sources),
      ...raised.filter(({ episode }) => episode.isTold).map(sightRoute),
    ];
  }

  // A quiet route is the last to show that the site has recovered, and is no new problem.
  return raised
    .filter(
      ({ episode }) => episode.isTold || episode.latestSince >= (state.spokenUntil[symptom] ?? 0),
    )
    .filter(({ episode }, index) => episode.isTold || index < MAX_ROUTES_RAISED)
    .map(sightRoute);
}

/** The site and routes that are slow, failing, throttled, refused or not found. */
export function sightRequests(state: Site, sources: Sources): Sighting[] {
  const { site } = state;
  const symptoms = Object.keys(SYMPTOMS) as Symptom[];

  return site ? symptoms.flatMap((symptom) => sightSymptom(symptom, state, site, sources)) : [];
}

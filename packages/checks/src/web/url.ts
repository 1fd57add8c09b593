import { z } from "zod";
import { type Check, type CheckContext, defineCheck, type Gap, type Look } from "../check.js";
import type { Sample } from "../series.js";
import type { UrlTarget } from "../settings.js";
import { counted, quoted, reasonOf } from "../text.js";
import {
  describeTries,
  errorPageOf,
  isSlow,
  isUp,
  sightCertificate,
  sightDown,
  sightErrorPage,
  sightSlow,
  sightWrongPage,
  siteOf,
  type Visit,
} from "./judge-url.js";

/** There may be two tries, each with a time limit of its own. */
const TIMEOUT_MS = 5 * 60_000;

const RAISES = {
  down: "Two tries in a row fail, or give the wrong status. This is major.",
  content:
    'The body lacks `contains`, twice in a row. Without `contains` or `status`, the page\'s title or first line is that of an error page, such as "Something went wrong". This is major.',
  slow: "Both tries of a look take longer than `slow`, or the first tries of two looks do. This is minor.",
  certificate:
    "A certificate in the chain has less than `certificate_days` left, and less than a quarter of its life. Under 3 days and a tenth of its life, it is major.",
};

const stateSchema = z.object({ wasSlow: z.boolean(), hasSucceeded: z.boolean() });

type State = z.output<typeof stateSchema>;

function samplesOf(first: Visit, last: Visit, target: UrlTarget): Sample[] {
  const site = siteOf(target);
  const value = isUp(last, target) ? 100 : 0;
  const up: Sample = { name: `url:${site}:up`, label: `${site}: uptime`, value, unit: "percent" };
  const latency: Sample = {
    name: `url:${site}:latency`,
    label: `${site}: response time`,
    value: first.latency_ms,
    unit: "ms",
  };

  return isUp(last, target) ? [up, latency] : [up];
}

function explainRefusal(error: { code?: string }): never {
  const remedy = "To open a host, name it in `urls` or `fetch.allow_hosts`.";

  throw error.code === "denied" ? new Error(`${reasonOf(error)} ${remedy}`) : error;
}

/** An API often has nothing at its bare address, and a refusal there still shows that it answers. */
function expectationOf(target: UrlTarget, first: Visit, state: State | undefined): UrlTarget {
  const { pathname, search } = new URL(target.url);
  const isBare = pathname + search === "/" && !target.status && !target.contains;

  return isBare && !state?.hasSucceeded && [401, 403, 404].includes(first.status ?? 0)
    ? { ...target, status: first.status }
    : target;
}

/** `prefix` starts each key. Only the addresses in `urls` have one. */
async function lookAt(
  { call, state, now }: CheckContext<State>,
  named: UrlTarget,
  prefix: string,
): Promise<Look<State>> {
  const { url, status, contains } = named;
  const site = siteOf(named);
  const opening = status === undefined && contains === undefined;
  const visit = (): Promise<Visit> =>
    call<Visit>("http_check", { url, status, contains, opening }).catch(explainRefusal);

  // One dropped connection or one cold start is not worth waking anyone for.
  const first = await visit();
  const target = prefix ? expectationOf(named, first, state) : named;
  const isRightPage = first.found !== false && !errorPageOf(first);
  const isFine = isUp(first, target) && !isSlow(first, target) && isRightPage;
  const last = isFine ? first : await visit();
  const tries = isFine ? [first] : [first, last];

  // A slow answer that is followed by a failure is still an answer.
  const answer = tries.findLast((one) => isUp(one, target));
  const wasSlow = isSlow(first, target);

  const sightings = [
    ...(answer ? [] : [sightDown(tries, target)]),
    ...(answer?.found === false ? [sightWrongPage(target)] : []),
    ...(answer && errorPageOf(answer) && !isRightPage ? [sightErrorPage(answer, target)] : []),
    ...(answer && wasSlow && (isSlow(last, target) || state?.wasSlow)
      ? [sightSlow(tries, target)]
      : []),
    ...sightCertificate(answer ?? last, target, now),
  ];

  const unseen: Gap = {
    kind: "skipped",
    subject: `The body and speed of ${site}`,
    reason: "it is down",
    hides: ["content", "slow", "certificate"].map((key) => prefix + key),
  };

  const days = last.cert_days_left;
  const certificate =
    days === undefined ? "" : `. Its certificate has ${counted(days, "day")} left`;

  return {
    sightings: sightings.map(({ key, facts, ...sighting }) => ({
      ...sighting,
      key: prefix + key,
      facts: { ...facts, series: `url:${site}:${key === "down" ? "up" : "latency"}` },
    })),
    samples: samplesOf(first, answer ?? last, target),
    gaps: answer ? [] : [unseen],
    state: { wasSlow, hasSucceeded: state?.hasSucceeded || tries.some((one) => isUp(one, named)) },
    summary: `${quoted(site)}: ${quoted(describeTries(tries))}${certificate}`,
  };
}

/** Two entries for one address, such as with different queries, are told apart by a number. */
function byName(targets: readonly UrlTarget[]): Map<string, UrlTarget> {
  const sites = targets.map(siteOf);

  return new Map(
    targets.map((target, index) => {
      const earlier = sites.slice(0, index).filter((site) => site === siteOf(target)).length;

      return [siteOf(target) + (earlier > 0 ? `#${earlier + 1}` : ""), target];
    }),
  );
}

export const urlsCheck = defineCheck({
  id: "urls",
  declaration: {
    title: "URLs",
    needs:
      "It requests each address in `urls`. Naming one opens its host to this check, even a private one. An address with no path that has never answered 2xx is up when it answers 401, 403 or 404.",
    raises: Object.fromEntries(Object.entries(RAISES).map(([key, text]) => [`url:*:${key}`, text])),
  },
  state: stateSchema,
  timeoutMs: TIMEOUT_MS,
  targets: ({ settings }) => [...byName(settings.urls).keys()],

  look(context) {
    const target = byName(context.settings.urls).get(context.target) as UrlTarget;

    return lookAt(context, target, `url:${context.target}:`);
  },
});

/** The check of one address, for an agent of its own. Its keys are `down`, `slow` and so on. */
export function createUrlCheck(target: UrlTarget): Check {
  return defineCheck({
    id: "url",
    declaration: { title: siteOf(target), needs: "It requests one address.", raises: RAISES },
    state: stateSchema,
    timeoutMs: TIMEOUT_MS,
    look: (context) => lookAt(context, target, ""),
  });
}

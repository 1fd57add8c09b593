import type { RouteCounts } from "@watch/logs";
import { z } from "zod";
import { type CheckContext, defineCheck, type Gap, type Look } from "../check.js";
import { countsSchema, sumRequests } from "../logs/request-counts.js";
import { counted } from "../text.js";
import { BUCKET_MINUTES } from "../time.js";
import { rate } from "../wording.js";
import {
  forEachSlice,
  isReadable,
  type Part,
  READ_TIMEOUT_MS,
  readFeed,
  sliceSchema,
} from "./feed.js";
import { MAX_ROUTES, siteSchema, stepSite } from "./routes.js";
import { sightHangs } from "./sight-hangs.js";
import { sightRequests } from "./sight-requests.js";
import { sightStops } from "./sight-stops.js";

const stateSchema = siteSchema.extend({
  open: sliceSchema(countsSchema),
  /** The access log that was last written to. */
  path: z.string().optional(),
});

type State = z.output<typeof stateSchema>;

const ROUTES: Part<RouteCounts> = {
  of: (bucket) => bucket.routes,
  merge: (left, right) => sumRequests([left, right]),
};

function summarise(
  { site, routes }: State,
  { series, now }: CheckContext<State>,
): string | undefined {
  const isLearning = series.usual("requests", now).basis === "none";
  const followed = counted(Object.keys(routes).length, "route");

  return (
    site &&
    (isLearning
      ? "Traffic: still learning what is usual"
      : `Traffic: ${rate(site.flow.pace / BUCKET_MINUTES)}, with ${followed} followed`)
  );
}

async function look(context: CheckContext<State>): Promise<Look<State>> {
  const { logs, groups, ended, open } = await readFeed(context, context.state?.open, ROUTES);
  const path = groups.findLast(({ request }) => request)?.path ?? context.state?.path;
  const state: State = { routes: {}, ranks: {}, spokenUntil: {}, ...context.state, open, path };

  if (path !== undefined && !isReadable(path, logs)) {
    const reason = `${path} was not read`;
    const gap: Gap = { kind: "skipped", subject: "Traffic", reason, hides: ["*"] };

    return { state, gaps: [gap] };
  }

  await forEachSlice(ended, context.signal, (slice) => stepSite(state, context.series, slice));

  const stops = sightStops(state, open.counts, context);
  const reason = "all traffic has stopped";

  return {
    sightings: [...sightRequests(state, context), ...stops, ...sightHangs(logs.buckets, context)],
    gaps: stops.some(({ key }) => key === "traffic:stopped")
      ? [{ kind: "skipped", subject: "Single routes", reason, hides: ["unused:*"] }]
      : [],
    state,
    summary: summarise(state, context),
  };
}

export const trafficCheck = defineCheck({
  id: "traffic",
  declaration: {
    title: "Traffic",
    needs: `It needs an access log among the logs, and for slowness one that holds each request's duration. It learns what is usual for the site and for its ${MAX_ROUTES} busiest routes. Each key ends in a route, or in \`site\`.`,
    raises: {
      "slow:*":
        "The median request takes 3 times as long as usual, or the slowest twentieth 4 times, for 25 minutes.",
      "failing:*":
        "At least 4% of the site's requests, or 8% of a route's, get a 5xx for 15 minutes.",
      "throttled:*": "At least 10% of requests get a 429 for 15 minutes, and not only a scanner's.",
      "gone:*": "A route that used to answer gives 404 to most requests for 15 minutes.",
      "refused:site":
        "Four in five requests get a 401 or 403 for 15 minutes, on six routes that used to answer, or on the home page and two more.",
      "unused:*": "A route that is in steady use at this hour gets no requests, while others do.",
      "traffic:stopped":
        "Requests have stopped, or nearly, for longer than chance explains. Those for a health check, such as `/healthz`, are no sign that visitors get through.",
      "traffic:hanging":
        "On several routes, a quarter of all requests are given up after 10 seconds or more. This needs no history.",
    },
  },
  state: stateSchema,
  timeoutMs: READ_TIMEOUT_MS,
  applies: ({ settings }) => settings.logs !== "off",
  look,
});

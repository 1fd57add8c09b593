import type { Chart } from "@watch/reporters";
import type { Tables } from "@watch/store";
import type { StoreContext } from "../../state/context.js";
import { HOUR_MS } from "../../util/clock.js";
import type { TrackedIncident } from "../incidents/incident.js";
import { summarize } from "../incidents/summary.js";
import { readTrend, type Trend } from "../series/unsettled.js";

const LEAD_IN_MS = 3 * HOUR_MS;
const MAX_POINTS = 150;
const MIN_POINTS = 3;
const MARKED_EVENTS = new Set(["deploy", "migration"]);

/** For each unit of a series, its symbols and their sizes, largest first. */
const SYMBOLS: Record<NonNullable<Trend["unit"]>, Record<string, number>> = {
  count: { "": 1 },
  percent: { "%": 1 },
  per_minute: { "/min": 1 },
  ms: { s: 1000, ms: 1 },
  seconds: { h: 3600, min: 60, s: 1 },
  bytes: { GB: 2 ** 30, MB: 2 ** 20, KB: 2 ** 10, B: 1 },
};

function scaled({ unit, points }: Trend): Pick<Chart, "unit" | "points"> {
  const peak = Math.max(...points.map(({ value, high }) => Math.max(value, high ?? 0)));
  const symbols = Object.entries(SYMBOLS[unit ?? "count"]);
  const [symbol, size] = symbols.find(([, least]) => peak >= least) ?? symbols.at(-1) ?? ["", 1];

  return {
    unit: symbol,
    points: points.map(({ at, value, low, high }) => ({
      at,
      value: value / size,
      low: low && low / size,
      high: high && high / size,
    })),
  };
}

/** The series of the likeliest cause that has one, if it reaches up to the trouble. */
export async function chartOf(
  context: StoreContext,
  tables: Tables,
  incident: TrackedIncident,
): Promise<Chart | undefined> {
  const { settings, mask } = context.project();
  const since = incident.startedAt - LEAD_IN_MS;

  for (const { agent, host, facts, firstSeenAt } of summarize(incident.findings).findings) {
    const query = { agent, host, since, points: MAX_POINTS };

    // A chart that cannot be read must not cost the page.
    const history = facts?.series
      ? await readTrend(tables, facts.series, context.clock.now(), query).catch(() => undefined)
      : undefined;

    if (
      history &&
      history.points.length >= MIN_POINTS &&
      (history.unusual || (history.points.at(-1)?.at ?? 0) >= firstSeenAt)
    ) {
      const events = await tables.timeline.list({ incidentId: null, since });

      return {
        ...scaled(history),
        title: mask.apply(history.label),
        marks: events
          .filter(({ kind }) => MARKED_EVENTS.has(kind))
          .map(({ at, kind }) => ({ at, label: kind })),
        timeZone: settings.timezone,
      };
    }
  }

  return undefined;
}

import type { Signal, SignalPoint, Watch } from "@watch/runtime";
import { MINUTE_MS } from "../format.js";
import type { Span } from "./periods.js";
import { scaleOf } from "./units.js";

const MAX_POINTS = 360;
const MAX_DEPLOYS = 100;

/** A pause this many times as long as the steps beside it is a time when nothing was measured. */
const GAP_STEPS = 4;

/** What `chart.js` draws. Times are epoch milliseconds. */
export interface Plot extends Span {
  /** Times, values, and the low and high ends of the usual range. Null breaks a line. */
  columns: (number | null)[][];
  suffix: string;
  deploys: { at: number; text: string }[];
  incident?: Span;
}

export interface Chart {
  signal: Signal;
  /** Whether it ends now, so that the signal's latest value belongs to it. */
  isCurrent: boolean;
  /** Whether another agent or host has a series of the same name. */
  hasNamesake: boolean;
  plot: Plot;
}

type Row = Record<keyof SignalPoint, number | null>;

function withGaps(points: readonly SignalPoint[]): Row[] {
  const steps = points.slice(1).map(({ at }, index) => at - (points[index]?.at ?? at));

  return points.flatMap((point, index) => {
    const beside = [steps[index - 1], steps[index + 1]].flatMap((step) => step ?? []);
    const isBeforeGap = beside.length > 0 && (steps[index] ?? 0) > GAP_STEPS * Math.max(...beside);

    return isBeforeGap ? [point, { at: point.at + 1, value: null, low: null, high: null }] : point;
  });
}

/** So that a chart is not drawn anew at every refresh, under a pointer that is reading it. */
function inWholeMinutes({ since, until }: Span): Span {
  return {
    since: Math.floor(since / MINUTE_MS) * MINUTE_MS,
    until: Math.ceil(until / MINUTE_MS) * MINUTE_MS,
  };
}

function columnsOf(
  points: readonly SignalPoint[],
  { unit }: Signal,
): Pick<Plot, "columns" | "suffix"> {
  const { divisor, suffix } = scaleOf(unit, Math.max(0, ...points.map(({ value }) => value)));
  const rows = withGaps(points);
  const scaled = (value: number | null): number | null =>
    value && Number((value / divisor).toPrecision(5));
  const values = (["value", "low", "high"] as const).map((name) =>
    rows.map((row) => scaled(row[name])),
  );

  return { columns: [rows.map(({ at }) => at), ...values], suffix };
}

export async function readCharts(
  watch: Watch,
  signals: readonly Signal[],
  { now, incident, ...span }: Span & { now: string; incident?: Span },
): Promise<Chart[]> {
  const deploys = (await watch.deploys({ since: span.since }))
    .map(({ at, text }) => ({ at: Date.parse(at), text }))
    .filter(({ at }) => at <= span.until)
    .slice(-MAX_DEPLOYS);

  return Promise.all(
    signals.map(async (signal) => {
      const { name, agent, host } = signal;
      const history = await watch.signalHistory(name, { agent, host, ...span, points: MAX_POINTS });

      return {
        signal,
        isCurrent: span.until >= Date.parse(now),
        hasNamesake: signals.some((other) => other !== signal && other.name === name),
        plot: {
          ...inWholeMinutes(span),
          ...columnsOf(history?.points ?? [], signal),
          deploys,
          incident: incident && inWholeMinutes(incident),
        },
      };
    }),
  );
}

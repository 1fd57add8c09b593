import type { Tables } from "@watch/store";
import type {
  Signal,
  SignalHistory,
  SignalHistoryQuery,
  SignalPoint,
  SignalQuery,
} from "../../contracts/signal.js";
import { WatchError } from "../../contracts/watch-error.js";
import { parseSince } from "../../project/since.js";
import { groupBy, sumOf } from "../../util/lists.js";
import { toSignal } from "./stored.js";

const DEFAULT_POINTS = 300;
const MAX_POINTS = 10_000;

/** The range of a span is the widest that it had, so that a mean is not out of it by averaging. */
function merged(points: readonly SignalPoint[]): SignalPoint {
  const lows = points.flatMap(({ low }) => low ?? []);
  const highs = points.flatMap(({ high }) => high ?? []);

  return {
    at: points[0]?.at ?? 0,
    value: Number((sumOf(points, ({ value }) => value) / points.length).toPrecision(6)),
    low: lows.length > 0 ? Math.min(...lows) : null,
    high: highs.length > 0 ? Math.max(...highs) : null,
  };
}

function thinned(points: readonly SignalPoint[], most: number): SignalPoint[] {
  const first = points[0]?.at ?? 0;
  const spanMs = ((points.at(-1)?.at ?? 0) - first + 1) / most;

  return points.length <= most
    ? [...points]
    : [...groupBy(points, ({ at }) => Math.floor((at - first) / spanMs)).values()].map(merged);
}

/** No share is over 100%, whatever room the baseline allows. */
function capped<Point extends Pick<Signal, "value" | "high">>(
  point: Point,
  unit: Signal["unit"],
): Point {
  return unit === "percent" && point.value <= 100 && (point.high ?? 0) > 100
    ? { ...point, high: 100 }
    : point;
}

/** By name. */
export async function readSignals(
  tables: Tables,
  { name, agent, host }: SignalQuery = {},
): Promise<Signal[]> {
  const records = await tables.series.list({ name, agent, host });

  return records.map(toSignal).map((signal) => capped(signal, signal.unit));
}

/** Where several agents or hosts have a series of this name, it is the one with the latest sample. */
export async function readSignalHistory(
  tables: Tables,
  name: string,
  now: number,
  { agent, host, since = "24h", until = now, points = DEFAULT_POINTS }: SignalHistoryQuery = {},
  timeZone = "UTC",
): Promise<SignalHistory | undefined> {
  if (!Number.isInteger(points) || points < 1 || points > MAX_POINTS) {
    throw new WatchError("usage", `points must be a whole number from 1 to ${MAX_POINTS}.`);
  }

  const [from, to] = [parseSince(since, now, timeZone), parseSince(until, now, timeZone)];
  const signals = await readSignals(tables, { name, agent, host });
  const [signal] = signals.sort((left, right) => right.at.localeCompare(left.at));

  if (!signal) {
    return undefined;
  }

  const all = await tables.series.points(signal, from, to);

  return { ...signal, points: thinned(all, points).map((point) => capped(point, signal.unit)) };
}

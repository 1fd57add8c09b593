import { percentileOf, type RouteCounts } from "@watch/logs";
import { countBetween } from "../logs/request-counts.js";
import type { Sample } from "../series.js";
import { MINUTE_MS } from "../time.js";
import { type Episode, lengthOf, type Reading } from "./episode.js";

/** One visit to a quiet site can bring this many requests at once. */
export const VISIT_REQUESTS = 10;

export type Symptom = "failing" | "throttled" | "gone" | "refused" | "slow";

export interface GaugeContext {
  isSite: boolean;
  episode: Episode | undefined;
}

/** One number that is taken of the site's requests, and of each busy route's. */
export interface Gauge {
  id: string;
  siteName: string;
  label: string;
  unit: Sample["unit"];
  symptom: Symptom;
  measure(counts: RouteCounts): Pick<Reading, "value" | "affected"> | undefined;
  /** Whether a sample goes the harmful way, and far enough to matter. */
  isHarmful(reading: Reading, context: GaugeContext): boolean;
  hasLasted(episode: Episode): boolean;
}

function shareOf(...ranges: [least: number, most: number][]): Gauge["measure"] {
  return ({ statuses, count }) => {
    const affected = ranges.reduce((sum, range) => sum + countBetween(statuses, ...range), 0);

    return { value: (100 * affected) / count, affected };
  };
}

function exceeds(
  { value, total, judgement: { expected, high } }: Reading,
  leastPercent: number,
): boolean {
  // Among a handful of requests one stray failure is a large share, so the usual high says little.
  const isCoarse = total < 20 && expected < 3;

  return value >= Math.max(leastPercent, 3 * expected) && (value > high || isCoarse);
}

/** A scanner's refusals come on top of the usual traffic, which is still being served. */
function isFromScanner({ affected, total, due = 0 }: Reading, { episode }: GaugeContext): boolean {
  const byChance = VISIT_REQUESTS + 3 * Math.sqrt(due);

  return !episode?.isRaised && total - due >= Math.max(affected / 2, byChance);
}

/** More than chance would give at the usual share, for a quarter of an hour. */
function hasFailedLong(episode: Episode): boolean {
  const { affected, total, usual, samples } = episode;
  const byChance = (total * usual.expected) / 100;
  const least = affected >= 0.6 * total || samples >= 4 ? 5 : 8;

  return (
    samples >= 2 &&
    lengthOf(episode) >= 15 * MINUTE_MS &&
    (affected >= least + byChance + 4 * Math.sqrt(byChance) || affected === total)
  );
}

/** A scanner too slow to show in one sample shows in their sum. */
function hasBeenRefusedLong(episode: Episode): boolean {
  return hasFailedLong(episode) && episode.total - episode.due < episode.affected / 2;
}

/** A backup or an export may slow a site somewhat for a while, so a mild case must last longer. */
function hasBeenSlowLong(episode: Episode, isMedian: boolean): boolean {
  const isSevere = isMedian && episode.value >= Math.max(1000, 6 * episode.usual.expected);

  return (
    (episode.samples >= 3 || (episode.samples === 2 && lengthOf(episode) >= 25 * MINUTE_MS)) &&
    lengthOf(episode) >= (isSevere ? 20 : 25) * MINUTE_MS
  );
}

function latency(
  share: number,
  minRequests: number,
  times: number,
  extraMs: number,
): Omit<Gauge, "id" | "siteName" | "label"> {
  return {
    unit: "ms",
    symptom: "slow",
    hasLasted: (episode) => hasBeenSlowLong(episode, share === 0.5),

    measure({ durations }) {
      const timed = countBetween(durations, 0);
      const value = timed >= minRequests ? percentileOf(durations, share) : undefined;

      return value === undefined ? undefined : { value, affected: Math.ceil(timed * (1 - share)) };
    },

    isHarmful({ value, judgement: { basis, expected, high } }, { episode }) {
      // It takes less to go on than to begin, so that a borderline fault does not come and go.
      const ease = episode?.isRaised ? 0.7 : 1;

      return (
        basis !== "none" &&
        value >= ease * Math.max(times * expected, expected + extraMs) &&
        value > (episode ? 1 : 1.25) * high
      );
    },
  };
}

export const GAUGES: readonly Gauge[] = [
  {
    id: "5xx",
    siteName: "requests:5xx",
    label: "failed requests",
    unit: "percent",
    symptom: "failing",
    measure: shareOf([500, 599]),
    hasLasted: hasFailedLong,

    // Failing never becomes normal, however long it lasts.
    isHarmful: (reading, { isSite, episode }) =>
      exceeds(reading, isSite ? 4 : 8) ||
      (episode?.isRaised === true && reading.value >= Math.max(3, 2 * episode.usual.expected)),
  },
  {
    id: "429",
    siteName: "requests:429",
    label: "throttled requests",
    unit: "percent",
    symptom: "throttled",
    measure: shareOf([429, 429]),
    hasLasted: hasBeenRefusedLong,
    isHarmful: (reading, context) => exceeds(reading, 10) && !isFromScanner(reading, context),
  },
  {
    id: "404",
    siteName: "requests:404",
    label: "requests not found",
    unit: "percent",
    symptom: "gone",
    measure: shareOf([404, 404]),
    hasLasted: hasBeenRefusedLong,

    // The site's own share is mostly scanners', so only a route that used to answer counts.
    isHarmful: (reading, context) =>
      !context.isSite && exceeds(reading, 60) && !isFromScanner(reading, context),
  },
  {
    id: "403",
    siteName: "requests:403",
    label: "refused requests",
    unit: "percent",
    symptom: "refused",
    measure: shareOf([401, 401], [403, 403]),
    hasLasted: hasBeenRefusedLong,
    isHarmful: (reading, context) => exceeds(reading, 80) && !isFromScanner(reading, context),
  },
  { id: "p50", siteName: "latency:p50", label: "median latency", ...latency(0.5, 3, 3, 150) },
  {
    id: "p95",
    siteName: "latency:p95",
    label: "95th percentile of latency",
    ...latency(0.95, 30, 4, 1000),
  },
];

import type { Group, KindCounts } from "@watch/logs";
import { createCadence } from "@watch/signals";
import { z } from "zod";
import type { Series } from "../series.js";
import { shorten } from "../text.js";
import { BUCKET_MINUTES, BUCKET_MS, MINUTE_MS } from "../time.js";
import { type Episode, episodeSchema, lengthOf, stepEpisode } from "./episode.js";
import { flowSchema, newFlow, stepFlow } from "./flow.js";

/** Lines that come closer together than this are one run of a job. */
const RUN_GAP_MS = 2 * MINUTE_MS;
const STREAK_GAP_MS = 3 * BUCKET_MS;
const FREQUENT_BUCKETS = 12;
const MAX_TEXT_CHARS = 100;

/** One kind of log line, over time. */
export const kindSchema = z.object({
  text: z.string(),
  path: z.string(),
  level: z.string(),
  firstAt: z.number(),
  lastAt: z.number(),
  /** Whether it was there when its log's history began. */
  isOriginal: z.boolean(),
  /** In how many buckets it came: in all, and since it last paused for a quarter of an hour. */
  buckets: z.number(),
  streak: z.object({ since: z.number(), buckets: z.number(), count: z.number() }),
  cadence: z.unknown(),
  /** Only a frequent kind has these, and a series. */
  flow: flowSchema.optional(),
  surge: episodeSchema.optional(),
  /** The count for each bucket before the surge. */
  paceBefore: z.number().optional(),
});

export type Kind = z.output<typeof kindSchema>;

export function isError({ level }: Pick<Kind, "level">): boolean {
  return level === "error" || level === "fatal";
}

export function isTrouble(kind: Pick<Kind, "level">): boolean {
  return isError(kind) || kind.level === "warning";
}

export function newKind(
  { template, path, level }: Group,
  firstAt: number,
  isOriginal: boolean,
): Kind {
  return {
    text: shorten(template.replaceAll("<*>", "…").trim(), MAX_TEXT_CHARS),
    path,
    level,
    firstAt,
    lastAt: firstAt - 2 * STREAK_GAP_MS,
    isOriginal,
    buckets: 0,
    streak: { since: firstAt, buckets: 0, count: 0 },
    cadence: null,
  };
}

function noteRuns(kind: Kind, { count, first, last }: KindCounts): void {
  const runs = [
    ...(first - kind.lastAt > RUN_GAP_MS ? [first] : []),
    ...(count === 2 && last - first > RUN_GAP_MS ? [last] : []),
  ];

  if (runs.length > 0 && !isTrouble(kind)) {
    const cadence = createCadence(kind.cadence);

    runs.forEach(cadence.observe);
    kind.cadence = cadence.toJSON();
  }
}

/** Notes that a kind came in a bucket. Gives whether it now comes often enough for a series. */
export function noteKind(kind: Kind, counts: KindCounts): boolean {
  const goesOn = counts.first - kind.lastAt <= STREAK_GAP_MS;
  const streak = goesOn ? kind.streak : { since: counts.first, buckets: 0, count: 0 };

  noteRuns(kind, counts);

  kind.buckets += 1;
  kind.lastAt = Math.max(kind.lastAt, counts.last);
  kind.streak = { ...streak, buckets: streak.buckets + 1, count: streak.count + counts.count };

  return kind.buckets >= FREQUENT_BUCKETS || (kind.buckets >= 2 && (goesOn || isTrouble(kind)));
}

function hasSurgedLong(kind: Kind, episode: Episode): boolean {
  const errorMinutes = episode.affected >= 100 ? 10 : 15;

  return (
    episode.affected >= 20 && lengthOf(episode) >= (isError(kind) ? errorMinutes : 25) * MINUTE_MS
  );
}

/** What the site's visitors do meanwhile. `load` is their requests, as a multiple of the usual. */
export interface Traffic {
  isGone: boolean;
  load: number;
}

/** Takes a frequent kind's count in one bucket into its series, and follows a stop or a surge. */
export function stepKind(
  key: string,
  kind: Kind,
  series: Series,
  { at, count, traffic }: { at: number; count: number; traffic: Traffic },
): void {
  const name = `log:${key}`;
  const flow = kind.flow ?? newFlow(count);

  kind.flow = flow;
  kind.paceBefore = kind.surge ? kind.paceBefore : flow.pace;

  const mayStop = !isTrouble(kind) && !traffic.isGone;
  const judgement = stepFlow(flow, series, { name, label: kind.text, at, count, mayStop });

  if (!isTrouble(kind)) {
    return;
  }

  // On a first day, only the pace just before tells a surge from the morning's rise.
  const value = count / BUCKET_MINUTES;
  const usual = Math.max(traffic.load * judgement.expected * BUCKET_MINUTES, kind.paceBefore ?? 0);
  const least = Math.max(3, (kind.surge ? 3 : 4) * usual);
  const isHarmful = judgement.basis !== "none" && value > judgement.high && count >= least;

  if (isHarmful) {
    series.markFault(name);
  }

  const reading = { since: at, at, value, affected: count, total: count, judgement };

  kind.surge = stepEpisode(kind.surge, reading, isHarmful, (surge) => hasSurgedLong(kind, surge));
}

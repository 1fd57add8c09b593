import { z } from "zod";
import type { Judgement } from "../series.js";
import { BUCKET_MS, HOUR_MS } from "../time.js";

/** A run of harmful samples. It is raised once it has lasted, and survives a sample that is not. */
export const episodeSchema = z.object({
  since: z.number(),
  until: z.number(),
  /** When the events of its latest harmful sample began. */
  latestSince: z.number(),
  samples: z.number(),
  /** Harmless samples since the last harmful one, and how many events they should have hit. */
  clean: z.number(),
  spared: z.number().default(0),
  /** The events that suffered, among so many. */
  affected: z.number(),
  total: z.number(),
  /** How many would have come in that time, had nothing been wrong. */
  due: z.number().default(0),
  /** The latest harmful value, and what was usual when it began. */
  value: z.number(),
  usual: z.object({ low: z.number(), high: z.number(), expected: z.number() }),
  isUnusual: z.boolean(),
  isRaised: z.boolean(),
  /** It has had a finding of its own. */
  isTold: z.boolean().optional(),
});

export type Episode = z.output<typeof episodeSchema>;

export interface Reading {
  /** The start of its first bucket, and of its last. */
  since: number;
  at: number;
  value: number;
  affected: number;
  total: number;
  due?: number;
  isShare?: boolean;
  judgement: Judgement;
}

/** With no sample for this long, nothing says that an episode goes on. A quiet night mends none that was raised. */
const MAX_UNSEEN_MS = { raised: 24 * HOUR_MS, young: 6 * HOUR_MS };

export function lengthOf({ since, until }: Episode): number {
  return until - since;
}

export function isOngoing(episode: Episode | undefined, now: number): episode is Episode {
  return (
    episode !== undefined &&
    now - episode.until < MAX_UNSEEN_MS[episode.isRaised ? "raised" : "young"]
  );
}

/** Where only some requests suffer, a few that do not are no sign of the end. */
function afterCleanSample(
  episode: Episode,
  { total, due = 0, since, at, isShare }: Reading,
): Episode | undefined {
  const clean = episode.clean + 1;
  const spared = episode.spared + (total * episode.affected) / episode.total;
  const isFaint = isShare && spared < 3 && at - episode.until < HOUR_MS / 3;

  // A route whose sample took several buckets to gather may not give another today.
  const isEnough = clean >= 2 || (isShare && at > since && spared >= 3);

  return !isEnough || isFaint
    ? { ...episode, clean, spared, total: episode.total + total, due: episode.due + due }
    : undefined;
}

/** Gives the episode after one more sample. `hasLasted` says when there is enough of it to raise. */
export function stepEpisode(
  before: Episode | undefined,
  reading: Reading,
  isHarmful: boolean,
  hasLasted: (episode: Episode) => boolean,
): Episode | undefined {
  const { since, at, value, affected, total, due = 0, judgement } = reading;
  const earlier = isOngoing(before, at) ? before : undefined;

  if (!isHarmful) {
    return earlier && afterCleanSample(earlier, reading);
  }

  const { low, high, expected } = judgement;
  const episode: Episode = {
    since: earlier?.since ?? since,
    until: at + BUCKET_MS,
    latestSince: since,
    samples: (earlier?.samples ?? 0) + 1,
    clean: 0,
    spared: 0,
    affected: (earlier?.affected ?? 0) + affected,
    total: (earlier?.total ?? 0) + total,
    due: (earlier?.due ?? 0) + due,
    value,
    usual: earlier?.usual ?? { low, high, expected },
    isUnusual: earlier?.isUnusual || judgement.unusual,
    isRaised: earlier?.isRaised ?? false,
    isTold: earlier?.isTold,
  };

  return { ...episode, isRaised: episode.isRaised || (episode.isUnusual && hasLasted(episode)) };
}

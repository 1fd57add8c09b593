import { z } from "zod";
import type { Judgement } from "../series.js";
import { BUCKET_MS, HOUR_MS } from "../time.js";

/** A run of harmful samples. It is raised once it has lasted, and survives a sample that is not. */
export const episodeSchema = z.object({
  since: z.number(),
  until: z.number(),
  samples: z.number(),
  /** Harmless samples since the last harmful one. */
  clean: z.number(),
  /** The events that suffered, among so many. */
  affected: z.number(),
  total: z.number(),
  /** The latest harmful value, and what was usual when it began. */
  value: z.number(),
  usual: z.object({ low: z.number(), high: z.number(), expected: z.number() }),
  isUnusual: z.boolean(),
  isRaised: z.boolean(),
});

export type Episode = z.output<typeof episodeSchema>;

export interface Reading {
  /** The start of its first bucket, and of its last. */
  since: number;
  at: number;
  value: number;
  affected: number;
  total: number;
  judgement: Judgement;
}

/** With no sample for this long, nothing says that an episode goes on. */
const MAX_UNSEEN_MS = 6 * HOUR_MS;

export function lengthOf({ since, until }: Episode): number {
  return until - since;
}

export function isOngoing(episode: Episode | undefined, now: number): episode is Episode {
  return episode !== undefined && now - episode.until < MAX_UNSEEN_MS;
}

/** Gives the episode after one more sample. `hasLasted` says when there is enough of it to raise. */
export function stepEpisode(
  before: Episode | undefined,
  { since, at, value, affected, total, judgement }: Reading,
  isHarmful: boolean,
  hasLasted: (episode: Episode) => boolean,
): Episode | undefined {
  const earlier = isOngoing(before, at) ? before : undefined;

  if (!isHarmful) {
    return earlier?.clean === 0
      ? { ...earlier, clean: 1, total: earlier.total + total }
      : undefined;
  }

  const { low, high, expected } = judgement;
  const episode: Episode = {
    since: earlier?.since ?? since,
    until: at + BUCKET_MS,
    samples: (earlier?.samples ?? 0) + 1,
    clean: 0,
    affected: (earlier?.affected ?? 0) + affected,
    total: (earlier?.total ?? 0) + total,
    value,
    usual: earlier?.usual ?? { low, high, expected },
    isUnusual: earlier?.isUnusual || judgement.unusual,
    isRaised: earlier?.isRaised ?? false,
  };

  return { ...episode, isRaised: episode.isRaised || (episode.isUnusual && hasLasted(episode)) };
}

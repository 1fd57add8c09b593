import { z } from "zod";
import { LEVELS } from "../levels.js";

const MAX_FAMILIES = 300;
const MAX_ITEM_PLACES = 200;
const MAX_RECENT_KINDS = 100;
const RECENT_MS = 24 * 3_600_000;

const recentKindSchema = z.object({
  key: z.string(),
  level: z.enum(LEVELS),
  template: z.string(),
  at: z.number(),
});

export const savedLearningSchema = z.object({
  families: z.array(z.string()),
  itemPlaces: z.array(z.string()),
  recent: z.array(recentKindSchema),
});

export type RecentKind = z.infer<typeof recentKindSchema>;
export type SavedLearning = z.infer<typeof savedLearningSchema>;

/** What reads have shown to be variable. It goes from run to run, so that keys stay the same. */
export interface Learned {
  /** Each is a level and a template. The most lately seen come last. */
  families: Set<string>;
  /** Paths below which every name is an item's. */
  itemPlaces: Set<string>;
  /** Kinds of trouble that are in no family yet, by key. */
  recent: Map<string, RecentKind>;
}

export function restoreLearning(saved: SavedLearning | undefined, now: number): Learned {
  const recent = saved?.recent.filter(({ at }) => now - at < RECENT_MS);

  return {
    families: new Set(saved?.families),
    itemPlaces: new Set(saved?.itemPlaces),
    recent: new Map(recent?.map((kind) => [kind.key, kind])),
  };
}

export function saveLearning({ families, itemPlaces, recent }: Learned): SavedLearning {
  return {
    families: [...families].slice(-MAX_FAMILIES),
    itemPlaces: [...itemPlaces].slice(-MAX_ITEM_PLACES),
    recent: [...recent.values()].slice(-MAX_RECENT_KINDS),
  };
}

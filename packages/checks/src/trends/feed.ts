import type { Bucket, Group } from "@watch/logs";
import { z } from "zod";
import type { Sources } from "../check.js";
import { type Logs, readHistory, readLogs } from "../logs/read-logs.js";
import { BUCKET_MS, DAY_MS, HOUR_MS } from "../time.js";

const MAX_CATCH_UP_MS = 14 * DAY_MS;

/** A first look may have gigabytes to read. */
export const READ_TIMEOUT_MS = 10 * 60_000;

/** The part of each bucket that one check follows. */
export interface Part<Counts> {
  of(bucket: Bucket): Record<string, Counts>;
  merge(left: Counts, right: Counts): Counts;
}

/** Five minutes of that part. */
export interface Slice<Counts> {
  at: number;
  counts: Record<string, Counts>;
  /** Not all was counted, so that something is absent proves nothing. */
  isCapped?: boolean;
}

export function sliceSchema<Counts>(counts: z.ZodType<Counts>): z.ZodType<Slice<Counts>> {
  return z.object({
    at: z.number(),
    counts: z.record(z.string(), counts),
    isCapped: z.boolean().optional(),
  });
}

export interface Feed<Counts> {
  /** What is new since the last look. */
  logs: Logs;
  /** With those of the history, on a first look. */
  groups: Group[];
  /** The slices that have ended since the last look, oldest first, empty ones included. */
  ended: Slice<Counts>[];
  /** The one that has not. The check saves it for the next look. */
  open: Slice<Counts>;
}

function bucketOf(at: number): number {
  return Math.floor(at / BUCKET_MS) * BUCKET_MS;
}

function add<Counts>(slice: Slice<Counts>, bucket: Bucket, part: Part<Counts>): void {
  for (const [key, counts] of Object.entries(part.of(bucket))) {
    const earlier = Object.hasOwn(slice.counts, key) ? slice.counts[key] : undefined;

    slice.counts[key] = earlier ? part.merge(earlier, counts) : counts;
  }

  slice.isCapped ||= bucket.is_capped;
}

/**
 * Turns what was logged into an unbroken run of slices. A first look starts from the logs'
 * history. An entry whose slice has been judged already counts in the oldest that has not.
 */
export async function readFeed<Counts>(
  { shared, now }: Sources,
  saved: Slice<Counts> | undefined,
  part: Part<Counts>,
): Promise<Feed<Counts>> {
  const logs = await shared(readLogs);
  const history = saved ? undefined : await shared(readHistory);
  const buckets = (history ?? logs).buckets;

  // A clock that was set far back must not leave one slice open until it has caught up.
  const savedAt = saved && saved.at <= now + HOUR_MS ? saved.at : bucketOf(now);
  const startAt = Math.max(history?.buckets[0]?.at ?? savedAt, bucketOf(now - MAX_CATCH_UP_MS));
  const length = Math.max(0, (bucketOf(now) - startAt) / BUCKET_MS) + 1;

  const slices = Array.from(
    { length },
    (_, index): Slice<Counts> => ({
      counts: {},
      ...(index === 0 && saved),
      at: startAt + index * BUCKET_MS,
    }),
  );

  for (const bucket of buckets) {
    const index = Math.min(Math.max(0, (bucket.at - startAt) / BUCKET_MS), length - 1);

    add(slices[index] as Slice<Counts>, bucket, part);
  }

  const open = slices.pop() as Slice<Counts>;

  return { logs, groups: [...(history?.groups ?? []), ...logs.groups], ended: slices, open };
}

/** Weeks of history take seconds, during which leases must still be renewed. */
export async function forEachSlice<Counts>(
  slices: readonly Slice<Counts>[],
  signal: AbortSignal,
  visit: (slice: Slice<Counts>) => void,
): Promise<void> {
  for (const [index, slice] of slices.entries()) {
    visit(slice);

    if (index % 100 === 99) {
      await new Promise((resolve) => setImmediate(resolve));
      signal.throwIfAborted();
    }
  }
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** Whether a log's silence can be believed. One that is named for its day has a successor. */
export function isReadable(path: string, { files, unreadable, gaps }: Logs): boolean {
  return (
    ![...unreadable, ...gaps].some((problem) => problem.path === path) &&
    files.some((file) => folderOf(file) === folderOf(path))
  );
}

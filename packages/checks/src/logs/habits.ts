import type { Bucket, Group } from "@watch/logs";
import { z } from "zod";
import type { Sources } from "../check.js";
import type { Sighting } from "../sighting.js";
import { BUCKET_MS, DAY_MS, HOUR_MS, MINUTE_MS, NEW_NORMAL_MS } from "../time.js";
import { rate } from "../wording.js";
import { isOriginal, originsOf, originsSchema } from "./origins.js";
import { type Logs, readHistory } from "./read-logs.js";
import { countBetween } from "./request-counts.js";

/** The key under which failed requests on any route are one habit. */
const STRAY_REQUESTS = "5xx";

const MAX_HABITS = 300;
const HABIT_MEMORY_MS = 14 * DAY_MS;
const HABITUAL_HOURS = 3;

/** An error is mild in a bucket where it is this rare, by count or as a share of what was logged. */
const MILD_COUNT = 5;
const MILD_SHARE = 0.1;
const DENSE_COUNT = 3.5;
const BURST_COUNT = 50;
const MIN_ENTRIES = 200;

/** A route that fails this many requests in a bucket, and serves none, is down. */
const DOWN_COUNT = 3;

/** A finding is still open this long after its last sighting, by default. */
const OPEN_MS = 30 * MINUTE_MS;

const habitSchema = z.object({
  firstAt: z.number(),
  lastAt: z.number(),
  isOriginal: z.boolean(),
  /** The hours and buckets in which it came mildly, and how often. An outage makes no habit. */
  hours: z.number(),
  buckets: z.number(),
  count: z.number(),
  /** The count of late, which halves in half an hour. */
  recent: z.number().default(0),
  isTold: z.boolean(),
});

export const habitsSchema = z.object({
  origins: originsSchema,
  /** How many entries have been read. Among few, nothing is a stray. */
  entries: z.number(),
  byKey: z.record(z.string(), habitSchema),
});

export type Habits = z.output<typeof habitsSchema>;
type Habit = z.output<typeof habitSchema>;

function note(
  { byKey, origins }: Habits,
  key: string,
  path: string,
  count: number,
  at: number,
): void {
  const habit = byKey[key];
  const isNewHour = !habit || Math.floor(at / HOUR_MS) > Math.floor(habit.lastAt / HOUR_MS);

  byKey[key] = {
    firstAt: habit?.firstAt ?? at,
    lastAt: Math.max(at, habit?.lastAt ?? at),
    isOriginal: habit?.isOriginal ?? isOriginal(origins, path, at),
    hours: (habit?.hours ?? 0) + Number(isNewHour),
    buckets: (habit?.buckets ?? 0) + Number(at !== habit?.lastAt),
    count: (habit?.count ?? 0) + count,
    recent:
      count +
      (habit?.recent ?? 0) * 0.5 ** (Math.max(0, at - (habit?.lastAt ?? at)) / (HOUR_MS / 2)),
    isTold: habit?.isTold ?? false,
  };
}

function entriesIn({ kinds, routes }: Bucket): number {
  return [...Object.values(kinds), ...Object.values(routes)].reduce(
    (sum, { count }) => sum + count,
    0,
  );
}

function learn(habits: Habits, { buckets, groups }: Logs): void {
  const errors = new Map(
    groups.filter(({ level }) => level === "error").map((group) => [group.key, group]),
  );
  const failed = [...errors.values()].filter(({ request }) => request);

  for (const bucket of buckets) {
    const mildCount = Math.max(MILD_COUNT, MILD_SHARE * entriesIn(bucket));
    const routes = Object.values(bucket.routes);
    const isServing = routes.some(({ statuses }) => countBetween(statuses, 100, 399) > 0);
    const strays = routes.map(({ statuses, count }) => {
      const failures = countBetween(statuses, 500, 599);

      return failures <= MILD_SHARE * count || (failures === 1 && isServing) ? failures : 0;
    });
    const strayCount = strays.reduce((sum, count) => sum + count, 0);

    if (strayCount > 0) {
      note(habits, STRAY_REQUESTS, failed[0]?.path ?? "", strayCount, bucket.at);
    }

    // A site that answers nobody is down, however few ask.
    const requestCounts = (isServing ? failed : []).map(({ key, request }) => {
      const route = bucket.routes[`${request?.method} ${request?.route}`];
      const count = route?.statuses[request?.status ?? 0] ?? 0;
      const isDown = count >= DOWN_COUNT && count === route?.count;

      return [key, { count: isDown ? 0 : count }] as const;
    });

    for (const [key, { count }] of [...Object.entries(bucket.kinds), ...requestCounts]) {
      const group = errors.get(key);

      if (group && count > 0 && count <= mildCount) {
        note(habits, key, group.path, count, bucket.at);
      }
    }
  }
}

/** It was there before Watch was, as far as can be told, or it has come mildly for days. */
function isHabitual(habit: Habit | undefined, { origins }: Habits): boolean {
  if (!habit || habit.hours < HABITUAL_HOURS) {
    return false;
  }

  const spanMs = habit.lastAt - habit.firstAt;
  const isSporadic = habit.buckets * BUCKET_MS < spanMs / 2 && habit.firstAt - origins.all < DAY_MS;

  return habit.isOriginal || isSporadic || spanMs >= NEW_NORMAL_MS;
}

/** Failures that are scattered over the routes look alike, so on a first day two make a habit. */
function hasStrays(habits: Habits): boolean {
  const habit = habits.byKey[STRAY_REQUESTS];
  const isFromFirstDay = habit !== undefined && habit.firstAt - habits.origins.all < DAY_MS;

  return (
    isHabitual(habit, habits) ||
    (isFromFirstDay && habit.buckets >= 2 && habits.entries >= MIN_ENTRIES)
  );
}

/** Whether a failed request is one of a few, or well beyond its route's habit, or neither. */
function weighFailure(
  { key, request, count }: Group,
  { buckets }: Logs,
  { byKey, origins }: Habits,
): "stray" | "surge" | undefined {
  const route = `${request?.method} ${request?.route}`;
  const requests = buckets.reduce((sum, { routes }) => sum + (routes[route]?.count ?? 0), 0);
  const { firstAt = 0, lastAt = 0, count: total = 0, hours = 1, recent = 0 } = byKey[key] ?? {};
  const isDense = recent >= DENSE_COUNT;

  if (count <= MILD_SHARE * requests) {
    const isNew = firstAt - origins.all > DAY_MS && lastAt - firstAt < NEW_NORMAL_MS;

    return isDense && isNew ? undefined : "stray";
  }

  if (isDense) {
    return recent >= (2 * total) / hours ? "surge" : undefined;
  }

  return count === 1 || count < Math.min(3, requests) ? "stray" : undefined;
}

/** Brings the habits up to date with this look. A first look learns them from the logs' history. */
export async function learnHabits(
  saved: Habits | undefined,
  logs: Logs,
  { shared, now }: Sources,
): Promise<Habits> {
  const source = saved ? logs : await shared(readHistory);
  const habits = saved ?? { origins: originsOf(source.groups, now), entries: 0, byKey: {} };

  learn(habits, source);
  habits.entries += source.entries;

  const kept = Object.entries(habits.byKey)
    .filter(([, { lastAt }]) => now - lastAt < HABIT_MEMORY_MS)
    .sort(([, left], [, right]) => right.hours - left.hours || right.lastAt - left.lastAt);

  return { ...habits, byKey: Object.fromEntries(kept.slice(0, MAX_HABITS)) };
}

/** The key of the habit that an error belongs to, if it comes no worse than it always has. */
export function habitOf(group: Group, logs: Logs, habits: Habits): string | undefined {
  const worst = Math.max(
    group.count / (logs.buckets.length || 1),
    logs.buckets.at(-1)?.kinds[group.key]?.count ?? 0,
  );
  const isBurst = worst >= BURST_COUNT && group.count > MILD_SHARE * logs.entries;
  const weight = group.request && weighFailure(group, logs, habits);

  if (group.level !== "error" || isBurst || weight === "surge") {
    return undefined;
  }

  if (weight === "stray" && hasStrays(habits)) {
    return STRAY_REQUESTS;
  }

  return isHabitual(habits.byKey[group.key], habits) ? group.key : undefined;
}

/**
 * Turns an error's sighting into the one notice of its habit. An error that was a finding before
 * needs none, unless that may still be open: the notice then closes it.
 * `raisedAgoMs` is 0 for an error that never was one.
 */
export function tellOnce(
  key: string,
  sighting: Sighting,
  { byKey }: Habits,
  raisedAgoMs: number,
): Sighting[] {
  const habit = byKey[key] as Habit;
  const isNeeded = !habit.isTold && raisedAgoMs <= OPEN_MS;

  habit.isTold = true;

  const usual = rate((habit.count * MINUTE_MS) / (habit.lastAt - habit.firstAt + BUCKET_MS));
  const subject = key === STRAY_REQUESTS ? "Scattered failures such as this come" : "This comes";
  const detail = `${subject} as a habit, about ${usual}. You will hear of it again only if it surges.\n${sighting.detail}`;

  return isNeeded ? [{ ...sighting, severity: "minor", once: true, detail }] : [];
}

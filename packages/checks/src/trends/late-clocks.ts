import type { Group } from "@watch/logs";
import { z } from "zod";
import type { Sighting } from "../sighting.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../time.js";
import { span } from "../wording.js";

// A log in another time zone than the host's, or in the hour that autumn repeats, dates each new
// entry in the past. Its regular lines then only seem to have stopped.

const MIN_LAG_MS = 20 * MINUTE_MS;

/** Longer than a change of the clocks lasts. */
const LASTING_MS = 90 * MINUTE_MS;

const lagSchema = z.object({ since: z.number(), until: z.number(), lagMs: z.number() });

/** By the log's path. */
export const lagsSchema = z.record(z.string(), lagSchema);

type Lags = z.output<typeof lagsSchema>;

/** The logs whose newest entry is dated well before `at`, with that date. */
export function logsBefore(groups: readonly Group[], at: number): Map<string, number> {
  const newest = new Map<string, number>();

  for (const { path, last_at } of groups) {
    newest.set(path, Math.max(newest.get(path) ?? 0, last_at ? Date.parse(last_at) : at));
  }

  return new Map([...newest].filter(([, lastAt]) => at - lastAt > MIN_LAG_MS));
}

/** `groups` were written since `lastLookAt`. A log stays behind until an hour after it is on time again. */
export function followLags(
  before: Lags,
  groups: readonly Group[],
  lastLookAt: number,
  now: number,
): Lags {
  const late = logsBefore(groups, lastLookAt);
  const kept = Object.entries(before).filter(
    ([path, { since, until }]) =>
      now - until <
      (until === since || groups.some((group) => group.path === path) ? HOUR_MS : DAY_MS),
  );

  return Object.fromEntries([
    ...kept,
    ...[...late].map(([path, lastAt]) => [
      path,
      { since: before[path]?.since ?? now, until: now, lagMs: now - lastAt },
    ]),
  ]);
}

export function sightLags(lags: Lags): Sighting[] {
  return Object.entries(lags)
    .filter(([, { since, until }]) => until - since >= LASTING_MS)
    .map(([path, { lagMs }]) => ({
      key: `clock:${path}`,
      severity: "minor",
      title: `The times in ${path} are about ${span(lagMs)} behind this host's`,
      detail:
        "A job that stops there will not be noticed. Log each time with its offset, or start Watch with TZ set to the application's zone.",
      once: true,
    }));
}

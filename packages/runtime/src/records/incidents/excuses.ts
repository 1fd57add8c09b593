import { MINUTE_MS, SECOND_MS } from "../../util/clock.js";
import type { Sighting } from "../findings/finding.js";
import type { QuietWindow } from "../quiet.js";
import { causedByRestart, type RestartEvidence } from "./restarts.js";
import { SAMPLE_PERIOD_MS } from "./summary.js";

/** Logs are written a little late, and clocks differ. */
const LOG_DELAY_MS = MINUTE_MS;

export interface Circumstances extends RestartEvidence {
  windows: readonly QuietWindow[];
  now: number;
}

/** A state is excused while a window is open. An event is if it happened in one, whenever it is read. */
function excuseByWindow(
  { facts, logged }: Sighting,
  { windows, lastLookAt, lookedAt, now }: Circumstances,
): Sighting["excuse"] {
  const { kind, firstAt, lastAt } = facts ?? (logged && { ...logged, kind: "event" }) ?? {};

  // Logs give whole seconds.
  const isQuietAt = (at: number): boolean =>
    windows.some(({ from, until }) => from - (from % SECOND_MS) <= at && at <= until);
  const isOngoing = windows.some(({ from, until }) => from <= now && lookedAt < until);

  // A new entry with a time from before the last look is in another time zone than it was read in.
  const isTimed =
    lastAt !== undefined &&
    lastAt <= now + LOG_DELAY_MS &&
    (logged?.isReread || lastAt >= (lastLookAt ?? 0) - LOG_DELAY_MS);

  // A series stays raised for a while after its last bad period, which may reach past the window.
  if (kind !== "event") {
    const endedInside = windows.some(
      ({ from, until }) =>
        lastAt !== undefined && from <= lastAt && lastAt - SAMPLE_PERIOD_MS < until,
    );

    return isOngoing || (facts?.series && endedInside) ? "ongoing" : undefined;
  }

  const isInside = isTimed
    ? isQuietAt(firstAt ?? lastAt) && isQuietAt(lastAt)
    : windows.some(({ from, until }) => from <= now && until > (lastLookAt ?? lookedAt));

  // A script may also have measured a state.
  if (!isInside) {
    return logged && isOngoing ? "ongoing" : undefined;
  }

  return isOngoing ? "ongoing" : "over";
}

/** Marks the sightings that a quiet window, or a restart that has healed, accounts for. */
export function withExcuses(
  sightings: readonly Sighting[],
  circumstances: Circumstances,
): Sighting[] {
  const healed = causedByRestart(sightings, circumstances);

  return sightings.map((sighting) => ({
    ...sighting,
    excuse:
      excuseByWindow(sighting, circumstances) ?? (healed.includes(sighting) ? "over" : undefined),
  }));
}

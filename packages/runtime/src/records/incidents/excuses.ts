import type { Cause } from "@watch/checks";
import { MINUTE_MS, SECOND_MS } from "../../util/clock.js";
import type { Sighting, TrackedFinding } from "../findings/finding.js";
import type { QuietWindow } from "../quiet.js";
import { diagnose } from "./diagnose.js";

/** A restart's errors begin no sooner than this before the program is up, and end this soon after. */
const RESTART = { beforeMs: 2 * MINUTE_MS, afterMs: 20 * SECOND_MS };

/** With no restart in any log, a gap this short that requests show to be over is taken for one. */
const MAX_BLIP_MS = 30 * SECOND_MS;

/** A program that keeps restarting is a fault. */
const MAX_RESTARTS = { count: 3, withinMs: 30 * MINUTE_MS };

/** Logs are written a little late, and clocks differ. */
const LOG_DELAY_MS = MINUTE_MS;

const DOWN = new Set<Cause | undefined>(["dependency_down", "process_down"]);
const GATEWAY_STATUS = /\b50[234]\b/;

export interface Circumstances {
  windows: readonly QuietWindow[];
  /** When the agent's last look began. What is new in a log was written since. */
  lastLookAt?: number;
  lookedAt: number;
  now: number;
  /** When a program came up, lately. */
  restarts: readonly number[];
  known: readonly TrackedFinding[];
}

function excuseByWindow(
  { facts }: Sighting,
  { windows, lastLookAt, lookedAt, now }: Circumstances,
): Sighting["excuse"] {
  const { kind, firstAt, lastAt } = facts ?? {};
  const isQuietAt = (at: number): boolean =>
    windows.some(({ from, until }) => from - (from % SECOND_MS) <= at && at <= until);
  const isOngoing = windows.some(({ from, until }) => from <= now && lookedAt < until);

  // A time from before the last look is in another time zone than it was read in.
  const isTimed =
    lastAt !== undefined &&
    lastAt <= now + LOG_DELAY_MS &&
    lastAt >= (lastLookAt ?? 0) - LOG_DELAY_MS;

  if (kind !== "event") {
    return isOngoing || (isTimed && lastAt < lookedAt && isQuietAt(lastAt)) ? "ongoing" : undefined;
  }

  const isInside = isTimed
    ? isQuietAt(firstAt ?? lastAt) && isQuietAt(lastAt)
    : windows.some(({ from, until }) => from <= now && until > (lastLookAt ?? lookedAt));

  if (!isInside) {
    return undefined;
  }

  return isOngoing ? "ongoing" : "over";
}

function isRefusal(sighting: Sighting): boolean {
  const { cause, topic } = diagnose(sighting);

  return (
    cause === "dependency_down" ||
    topic === "upstream" ||
    (cause === "failing_requests" && GATEWAY_STATUS.test(sighting.title))
  );
}

/** Refused connections and failed requests that a restart caused, and that have stopped. */
function causedByRestart(
  fresh: readonly Sighting[],
  { restarts, lookedAt }: Circumstances,
): Sighting[] {
  const timed = fresh.filter(
    ({ facts }) => facts?.kind === "event" && facts.firstAt && facts.lastAt,
  );
  const refusals = timed.filter(isRefusal);

  const fallout = timed.filter(
    (sighting) => isRefusal(sighting) || sighting.facts?.cause === "failing_requests",
  );
  const firstAt = Math.min(...refusals.map(({ facts }) => facts?.firstAt ?? 0));
  const lastAt = Math.max(...refusals.map(({ facts }) => facts?.lastAt ?? 0));

  const during = fallout.filter(
    ({ facts }) =>
      (facts?.firstAt ?? 0) >= firstAt - RESTART.afterMs &&
      (facts?.lastAt ?? 0) <= lastAt + RESTART.afterMs,
  );

  const requests = during.filter(({ facts }) => facts?.cause === "failing_requests");
  const haveRecovered =
    requests.length > 0 && requests.every(({ facts }) => facts?.recoveredAt !== undefined);
  const hasStopped = haveRecovered || lookedAt - lastAt >= RESTART.afterMs;

  const recent = new Set(
    restarts
      .filter((at) => at >= lastAt - MAX_RESTARTS.withinMs)
      .map((at) => Math.floor(at / MINUTE_MS)),
  );
  const cameUp = restarts.some(
    (at) =>
      at >= firstAt - RESTART.afterMs &&
      at - firstAt <= RESTART.beforeMs &&
      lastAt - at <= RESTART.afterMs,
  );
  const isBlip =
    haveRecovered &&
    lastAt - firstAt <= MAX_BLIP_MS &&
    refusals.every((sighting) => diagnose(sighting).cause !== "dependency_down");

  const isStillDown = fresh.some(
    (sighting) => sighting.facts?.kind === "state" && DOWN.has(sighting.facts.cause),
  );

  return refusals.length > 0 &&
    !isStillDown &&
    recent.size <= MAX_RESTARTS.count &&
    ((cameUp && hasStopped) || isBlip)
    ? during
    : [];
}

/** One that was excused this often in a row, each time soon after the last, is no longer. */
function keepsReturning({ key }: Sighting, { known, lookedAt }: Circumstances): boolean {
  const before = known.find((finding) => finding.key === key);

  return (
    before !== undefined &&
    before.relapses + 1 >= MAX_RESTARTS.count &&
    lookedAt - before.changedAt < MAX_RESTARTS.withinMs
  );
}

/** Marks the sightings that a quiet window, or a restart that has healed, accounts for. */
export function withExcuses(
  sightings: readonly Sighting[],
  circumstances: Circumstances,
): Sighting[] {
  const healed = causedByRestart(sightings, circumstances);
  const isHealed = (sighting: Sighting): boolean =>
    healed.includes(sighting) && !healed.some((other) => keepsReturning(other, circumstances));

  return sightings.map((sighting) => ({
    ...sighting,
    excuse: excuseByWindow(sighting, circumstances) ?? (isHealed(sighting) ? "over" : undefined),
  }));
}

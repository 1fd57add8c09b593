import { MINUTE_MS, SECOND_MS } from "../../util/clock.js";
import type { Sighting, TrackedFinding } from "../findings/finding.js";
import { diagnose } from "./diagnose.js";

/** A restart takes no longer than this. */
const MAX_RESTART_MS = 2 * MINUTE_MS;

/** Its errors stop this soon after the program says that it is up. */
const SETTLING_MS = 20 * SECOND_MS;

/** With no restart in any log, a gap this short that requests show to be over is taken for one. */
const MAX_GAP_MS = 30 * SECOND_MS;

/** A program that keeps restarting is a fault. */
const MAX_RESTARTS = { count: 3, withinMs: 30 * MINUTE_MS };

const GATEWAY_STATUS = /\b50[23]\b/;

export interface RestartEvidence {
  /** When a program came up, lately. */
  restarts: readonly number[];
  /** The agent's findings before this look. */
  known: readonly TrackedFinding[];
  lookedAt: number;
  /** Absent at the first look. */
  lastLookAt?: number;
}

interface Span {
  firstAt: number;
  lastAt: number;
}

/** Not a number if any of them has no times, so that every comparison fails. */
function spanOf(sightings: readonly Sighting[]): Span {
  return {
    firstAt: Math.min(...sightings.map(({ facts }) => facts?.firstAt ?? Number.NaN)),
    lastAt: Math.max(...sightings.map(({ facts }) => facts?.lastAt ?? Number.NaN)),
  };
}

function isRefusal(sighting: Sighting): boolean {
  const { cause, topic } = diagnose(sighting);
  const isBadGateway = cause === "failing_requests" && GATEWAY_STATUS.test(sighting.title);

  return (
    sighting.facts?.kind === "event" &&
    (cause === "dependency_down" || topic === "upstream" || isBadGateway)
  );
}

function isMeasuredDown({ facts }: Sighting): boolean {
  return (
    facts?.kind === "state" &&
    ["dependency_down", "process_down", "failing_requests"].includes(facts.cause ?? "")
  );
}

function cameUpAtEnd({ firstAt, lastAt }: Span, { restarts }: RestartEvidence): boolean {
  const recent = restarts.filter((at) => at >= lastAt - MAX_RESTARTS.withinMs);
  const minutes = new Set(recent.map((at) => Math.floor(at / MINUTE_MS)));

  return (
    minutes.size <= MAX_RESTARTS.count &&
    recent.some((at) => at >= lastAt - SETTLING_MS && at - firstAt <= MAX_RESTART_MS)
  );
}

function isBriefGap(
  refusals: readonly Sighting[],
  { known, lookedAt, lastLookAt }: RestartEvidence,
): boolean {
  const { firstAt, lastAt } = spanOf(refusals);

  const keepsReturning = known.some(
    ({ key, relapses, changedAt }) =>
      relapses + 1 >= MAX_RESTARTS.count &&
      lookedAt - changedAt < MAX_RESTARTS.withinMs &&
      refusals.some((refusal) => refusal.key === key),
  );

  const isOfProxy = refusals.every((refusal) => diagnose(refusal).cause !== "dependency_down");

  return lastLookAt !== undefined && lastAt - firstAt <= MAX_GAP_MS && isOfProxy && !keepsReturning;
}

/** The refused connections and failed requests that a restart caused, if it has healed. */
export function causedByRestart(
  sightings: readonly Sighting[],
  evidence: RestartEvidence,
): Sighting[] {
  const refusals = sightings.filter(isRefusal);

  if (refusals.length === 0 || sightings.some(isMeasuredDown)) {
    return [];
  }

  const span = spanOf(refusals);

  const failedRequests = sightings.filter((sighting) => {
    const { firstAt, lastAt } = spanOf([sighting]);

    return (
      sighting.facts?.cause === "failing_requests" &&
      firstAt >= span.firstAt - SETTLING_MS &&
      lastAt <= span.lastAt + SETTLING_MS
    );
  });

  const isServing = failedRequests.some(({ facts }) => (facts?.recoveredAt ?? 0) > span.lastAt);
  const hasStopped = isServing || evidence.lookedAt - span.lastAt >= SETTLING_MS;
  const hasHealed =
    (hasStopped && cameUpAtEnd(span, evidence)) || (isServing && isBriefGap(refusals, evidence));

  return hasHealed ? [...refusals, ...failedRequests] : [];
}

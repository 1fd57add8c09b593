import { DAY_MS, MINUTE_MS } from "../../util/clock.js";
import type { FindingChange, TrackedFinding } from "./finding.js";
import type { Observation } from "./observation.js";

export const DEFAULT_RESOLVE_AFTER_MS = 30 * MINUTE_MS;

/** An error that keeps returning is not over between its bursts. Each relapse after the first waits longer. */
const RELAPSE_FACTOR = 4;

/** A minor finding that has come back this often is background noise, and far slower to resolve. */
const INTERMITTENT = { returns: 3, factor: 48 };

/** A finding after one observation, and the change if there was one. */
export interface Step {
  finding: TrackedFinding;
  change?: FindingChange["kind"];
}

/** A muted finding stays listed. */
export function resolved(finding: TrackedFinding, now: number): TrackedFinding {
  const state = finding.snoozedUntil === "forever" ? "snoozed" : "resolved";

  return { ...finding, state, changedAt: now, resolvedAt: now };
}

function isOver(finding: TrackedFinding, cleanSince: number, observation: Observation): boolean {
  const { severity, returns, relapses, facts, cleanRunId } = finding;
  const { now, runId, resolveAfterMs: ownersMs } = observation;

  if (finding.isExcused) {
    return true;
  }

  if (facts?.kind === "state" && ownersMs === undefined) {
    return cleanRunId !== runId;
  }

  const baseMs = ownersMs ?? DEFAULT_RESOLVE_AFTER_MS;
  const isNoise =
    facts?.kind !== "state" && severity === "minor" && returns >= INTERMITTENT.returns;
  const relapseFactor = facts?.kind === "event" ? RELAPSE_FACTOR ** Math.max(0, relapses - 1) : 1;
  const neededMs = baseMs * (isNoise ? INTERMITTENT.factor : relapseFactor);

  return now - cleanSince >= Math.min(neededMs, Math.max(DAY_MS, baseMs));
}

/** For a finding that the observation did not see. */
export function miss(finding: TrackedFinding, observation: Observation): Step {
  const { now, runId, resolutions } = observation;

  if (finding.state === "resolved" || finding.resolvedAt !== undefined) {
    return { finding };
  }

  if (resolutions.has(finding.key)) {
    return {
      finding: resolved({ ...finding, reason: resolutions.get(finding.key) }, now),
      change: "resolved",
    };
  }

  const coverage = finding.source === "probe" ? observation.coverage?.(finding) : undefined;

  if (coverage === "retired") {
    return { finding: resolved(finding, now), change: "retired" };
  }

  if (coverage !== "clean") {
    const isBroken = coverage === "unseen" && finding.cleanSince !== undefined;

    return { finding: isBroken ? { ...finding, cleanSince: undefined } : finding };
  }

  const clean =
    finding.cleanSince === undefined ? { ...finding, cleanSince: now, cleanRunId: runId } : finding;

  return isOver(clean, clean.cleanSince ?? now, observation)
    ? { finding: resolved(clean, now), change: "resolved" }
    : { finding: clean };
}

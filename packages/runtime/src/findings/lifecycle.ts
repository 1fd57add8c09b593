import { DAY_MS } from "../clock.js";
import { type FindingChange, isWorse, type Sighting, type TrackedFinding } from "./finding.js";

/** Each relapse after the first multiplies the clean time that resolving takes. */
const RELAPSE_FACTOR = 4;

/** What one run learned, and the agent's rules for acting on it. */
export interface Observation {
  runId: string;
  now: number;
  sightings: ReadonlyMap<string, Sighting>;
  /** The keys that the model closed, with its reasons. */
  resolutions: ReadonlyMap<string, string>;
  probeFinished: boolean;
  /** Some source could not be read, so the absence of a problem means nothing. */
  blind: boolean;
  remindMs: number;
  resolveAfterMs: number;
}

interface Step {
  finding: TrackedFinding;
  change?: FindingChange["kind"];
}

function isSnoozed({ snoozedUntil }: TrackedFinding, now: number): boolean {
  return snoozedUntil === "forever" || (snoozedUntil ?? now) > now;
}

function announce(finding: TrackedFinding, change: Step["change"], now: number): Step {
  const isNew = finding.isNew || change !== "reminded";

  return {
    change,
    finding: { ...finding, state: "open", isNew, toldAt: now, snoozedUntil: undefined },
  };
}

function open(sighting: Sighting, { now, runId }: Observation): Step {
  const times = { openedAt: now, changedAt: now, lastSeenAt: now, toldAt: now };

  return {
    change: "opened",
    finding: { ...sighting, ...times, state: "open", isNew: true, relapses: 0, runId },
  };
}

function reopen(before: TrackedFinding, seen: TrackedFinding, now: number): Step {
  const relapses = now - before.changedAt < DAY_MS ? before.relapses + 1 : 0;
  const finding = { ...seen, relapses, openedAt: now, changedAt: now };

  return isSnoozed(before, now)
    ? { finding: { ...finding, state: "snoozed" } }
    : announce(finding, "reopened", now);
}

/** A probe's finding keeps its severity until the probe has seen it milder for long enough. */
function soften(seen: TrackedFinding, sighting: Sighting, observation: Observation): Step {
  const { now, blind, resolveAfterMs } = observation;

  if (seen.source === "model") {
    return { finding: seen };
  }

  const counts = sighting.source === "probe" && !blind;
  const milderSince = counts ? (seen.milderSince ?? now) : undefined;

  return milderSince !== undefined && now - milderSince >= resolveAfterMs
    ? { finding: { ...seen, milderSince: undefined } }
    : { finding: { ...seen, severity: "major", milderSince } };
}

function seeAgain(before: TrackedFinding, sighting: Sighting, observation: Observation): Step {
  const { now, runId } = observation;
  const source = before.source === "probe" ? "probe" : sighting.source;
  const seen = { ...before, ...sighting, source, runId, lastSeenAt: now, cleanSince: undefined };

  if (before.state === "resolved") {
    return reopen(before, seen, now);
  }

  if (isWorse(before.severity, sighting.severity)) {
    return soften(seen, sighting, observation);
  }

  const finding = { ...seen, milderSince: undefined };

  // Getting worse ends a timed snooze: the owner put off a smaller problem.
  return isWorse(sighting.severity, before.severity) && before.snoozedUntil !== "forever"
    ? announce({ ...finding, changedAt: now }, "worsened", now)
    : { finding };
}

function resolve(finding: TrackedFinding, now: number): Step {
  return {
    finding: { ...finding, state: "resolved", changedAt: now, cleanSince: undefined },
    change: isSnoozed(finding, now) ? undefined : "resolved",
  };
}

function cleanTimeNeededMs({ relapses }: TrackedFinding, resolveAfterMs: number): number {
  const dampedMs = resolveAfterMs * RELAPSE_FACTOR ** Math.max(0, relapses - 1);

  return Math.min(dampedMs, Math.max(DAY_MS, resolveAfterMs));
}

function miss(finding: TrackedFinding, observation: Observation): Step {
  const { now } = observation;

  if (finding.state === "resolved" || finding.snoozedUntil === "forever") {
    return { finding };
  }

  if (observation.blind) {
    return { finding: { ...finding, cleanSince: undefined } };
  }

  if (observation.resolutions.has(finding.key)) {
    return resolve(finding, now);
  }

  if (finding.source === "model" || !observation.probeFinished) {
    return { finding };
  }

  const cleanSince = finding.cleanSince ?? now;

  return now - cleanSince >= cleanTimeNeededMs(finding, observation.resolveAfterMs)
    ? resolve(finding, now)
    : { finding: { ...finding, cleanSince } };
}

function remindIfDue(step: Step, { now, remindMs }: Observation): Step {
  const { finding } = step;

  if (step.change || finding.state === "resolved" || isSnoozed(finding, now)) {
    return step;
  }

  const isDue = finding.state === "snoozed" || now - finding.toldAt >= remindMs;
  const isOnItsWayOut = finding.cleanSince !== undefined;

  return isDue && !isOnItsWayOut ? announce(finding, "reminded", now) : step;
}

/** Takes an agent's findings one run further. Pure; a finding left alone keeps its identity. */
export function advanceFindings(
  known: readonly TrackedFinding[],
  observation: Observation,
): { findings: TrackedFinding[]; changes: FindingChange[] } {
  const knownKeys = new Set(known.map(({ key }) => key));

  const firstSeen = [...observation.sightings.values()]
    .filter(({ key }) => !knownKeys.has(key))
    .map((sighting) => open(sighting, observation));

  const followed = known.map((finding) => {
    const sighting = observation.sightings.get(finding.key);
    const step = sighting ? seeAgain(finding, sighting, observation) : miss(finding, observation);

    return remindIfDue(step, observation);
  });

  const steps = [...firstSeen, ...followed];

  return {
    findings: steps.map(({ finding }) => finding),
    changes: steps.flatMap(({ finding, change: kind }) =>
      kind ? [{ kind, finding, reason: observation.resolutions.get(finding.key) }] : [],
    ),
  };
}

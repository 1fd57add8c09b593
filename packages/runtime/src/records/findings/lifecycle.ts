import { DAY_MS } from "../../util/clock.js";
import { type FindingChange, isWorse, type Sighting, type TrackedFinding } from "./finding.js";

/** Each relapse after the first multiplies the clean time that resolving takes. */
const RELAPSE_FACTOR = 4;

/** A minor finding that has come back this often is background noise, and far slower to resolve. */
const INTERMITTENT = { returns: 3, factor: 48 };

/** What one run learned, and the agent's rules for acting on it. */
export interface Observation {
  runId: string | null;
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
    finding: {
      ...finding,
      state: "open",
      isNew,
      toldAt: now,
      toldSeverity: finding.severity,
      snoozedUntil: undefined,
    },
  };
}

function open(sighting: Sighting, { now, runId }: Observation): Step {
  const times = { openedAt: now, changedAt: now, lastSeenAt: now, toldAt: now };

  return {
    change: "opened",
    finding: {
      ...sighting,
      ...times,
      state: "open",
      isNew: true,
      toldSeverity: sighting.severity,
      relapses: 0,
      returns: 0,
      runId,
    },
  };
}

function reopen(before: TrackedFinding, seen: TrackedFinding, now: number): Step {
  const isRelapse = now - before.changedAt < DAY_MS;

  const counts = isRelapse
    ? { relapses: before.relapses + 1, returns: before.returns + 1 }
    : { relapses: 0, returns: 0 };

  const finding = { ...seen, ...counts, openedAt: now, changedAt: now };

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
  const returns = before.returns + Number(before.cleanSince !== undefined);
  const latest = { source, runId, returns, lastSeenAt: now, cleanSince: undefined };
  const seen = { ...before, ...sighting, ...latest };

  if (before.state === "resolved") {
    return reopen(before, seen, now);
  }

  if (isWorse(before.severity, sighting.severity)) {
    return soften(seen, sighting, observation);
  }

  const finding = { ...seen, milderSince: undefined };

  // A model lowers its finding at once and unannounced, so going back up is news to nobody.
  const known = source === "model" ? (before.toldSeverity ?? before.severity) : before.severity;

  // Getting worse ends a timed snooze: the owner put off a smaller problem.
  return isWorse(sighting.severity, known) && before.snoozedUntil !== "forever"
    ? announce({ ...finding, changedAt: now }, "worsened", now)
    : { finding };
}

function resolve(finding: TrackedFinding, now: number): Step {
  return {
    finding: { ...finding, state: "resolved", changedAt: now, cleanSince: undefined },
    change: isSnoozed(finding, now) ? undefined : "resolved",
  };
}

function cleanTimeNeededMs(finding: TrackedFinding, resolveAfterMs: number): number {
  const { severity, returns, relapses } = finding;
  const isNoise = severity === "minor" && returns >= INTERMITTENT.returns;
  const factor = isNoise ? INTERMITTENT.factor : RELAPSE_FACTOR ** Math.max(0, relapses - 1);

  return Math.min(resolveAfterMs * factor, Math.max(DAY_MS, resolveAfterMs));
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

function isSilentlyOpen({ finding, change }: Step, now: number): boolean {
  return !change && finding.state !== "resolved" && !isSnoozed(finding, now);
}

/** One that the last look did not see may be on its way out, so it calls for no reminder. */
function callsForReminder({ finding }: Step, { now, remindMs }: Observation): boolean {
  const isDue = finding.state === "snoozed" || now - finding.toldAt >= remindMs;

  return isDue && finding.cleanSince === undefined;
}

/** A message takes along the reminders that are half due, so that they fall into step. */
function withReminders(steps: readonly Step[], observation: Observation): Step[] {
  const { now, remindMs } = observation;
  const isDue = (step: Step): boolean =>
    isSilentlyOpen(step, now) && callsForReminder(step, observation);
  const isMessageGoing = steps.some((step) => step.change || isDue(step));

  return steps.map((step) => {
    const isHalfDue = isSilentlyOpen(step, now) && now - step.finding.toldAt >= remindMs / 2;

    return isDue(step) || (isMessageGoing && isHalfDue)
      ? announce(step.finding, "reminded", now)
      : step;
  });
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

    return sighting ? seeAgain(finding, sighting, observation) : miss(finding, observation);
  });

  const steps = withReminders([...firstSeen, ...followed], observation);

  return {
    findings: steps.map(({ finding }) => finding),
    changes: steps.flatMap(({ finding, change: kind }) =>
      kind ? [{ kind, finding, reason: observation.resolutions.get(finding.key) }] : [],
    ),
  };
}

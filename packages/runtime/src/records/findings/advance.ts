import { DAY_MS } from "../../util/clock.js";
import {
  type FindingChange,
  isStanding,
  isWorse,
  type Sighting,
  type TrackedFinding,
} from "./finding.js";
import type { Observation } from "./observation.js";
import { DEFAULT_RESOLVE_AFTER_MS, miss, resolved, type Step } from "./resolve.js";

/** A minor finding that has come back this often, each time within a day, is no news to a model. */
const FLAPPING_RELAPSES = 2;

function isSnoozed({ snoozedUntil }: TrackedFinding, now: number): boolean {
  return snoozedUntil === "forever" || (snoozedUntil ?? now) > now;
}

/** The finding with this sighting added. No change of state is decided here. */
function withSighting(
  before: TrackedFinding | undefined,
  sighting: Sighting,
  observation: Observation,
): TrackedFinding {
  const { owner, now, runId, isFinal } = observation;
  const {
    formerKeys: _formerKeys,
    once: _once,
    excuse: _excuse,
    logged: _logged,
    ...seen
  } = sighting;
  const { count: added, firstAt = now, lastAt = now, share } = sighting.facts ?? {};

  const lasting = before?.state === "resolved" ? undefined : before;
  const settledCount = lasting?.settledCount ?? 0;
  const count = added === undefined ? lasting?.count : settledCount + added;
  const hasReturned = before?.state !== "resolved" && before?.cleanSince !== undefined;

  return {
    ...{
      state: "open",
      isNew: false,
      isExcused: false,
      openedAt: now,
      changedAt: now,
      relapses: 0,
    },
    ...before,
    ...seen,
    agent: owner.name,
    host: owner.host,
    source: before?.source === "probe" ? "probe" : sighting.source,
    check: sighting.check ?? before?.check,
    origin: lasting?.origin ?? sighting.origin,
    firstSeenAt: lasting?.firstSeenAt ?? Math.min(firstAt, now),
    lastSeenAt: Math.min(lastAt, now),
    count,
    peakShare: share === undefined ? lasting?.peakShare : Math.max(share, lasting?.peakShare ?? 0),
    settledCount: isFinal ? (count ?? 0) : settledCount,
    returns: (before?.returns ?? 0) + Number(hasReturned),
    returnedAt: hasReturned ? now : before?.returnedAt,
    cleanSince: undefined,
    resolvedAt: undefined,
    reason: undefined,
    runId,
  };
}

function announce(finding: TrackedFinding, change: Step["change"], now: number): Step {
  const { severity, relapses } = finding;
  const isNew = finding.isNew || severity === "major" || relapses < FLAPPING_RELAPSES;
  const news = { isNew, isExcused: false, toldSeverity: severity, changedAt: now };

  return { change, finding: { ...finding, ...news, state: "open", snoozedUntil: undefined } };
}

function open(
  before: TrackedFinding | undefined,
  seen: TrackedFinding,
  { excuse }: Sighting,
  now: number,
): Step {
  const counts =
    before && now - before.changedAt < DAY_MS
      ? { relapses: before.relapses + 1, returns: before.returns + 1 }
      : { relapses: 0, returns: 0 };

  const finding = { ...seen, ...counts, openedAt: now, changedAt: now };

  if (isSnoozed(finding, now)) {
    return { change: "snoozed", finding: { ...finding, state: "snoozed", isExcused: false } };
  }

  return excuse
    ? {
        change: "excused",
        finding: { ...finding, state: "open", isExcused: true, snoozedUntil: undefined },
      }
    : announce(finding, before && !before.isExcused ? "reopened" : "opened", now);
}

/** A probe's finding keeps its severity until its check has seen it milder for long enough. */
function soften(seen: TrackedFinding, sighting: Sighting, observation: Observation): Step {
  const { now, coverage, resolveAfterMs = DEFAULT_RESOLVE_AFTER_MS } = observation;

  if (seen.source === "model") {
    return { finding: seen };
  }

  const counts = sighting.source === "probe" && coverage?.(seen) === "clean";
  const milderSince = counts ? (seen.milderSince ?? now) : undefined;

  return milderSince !== undefined && now - milderSince >= resolveAfterMs
    ? { finding: { ...seen, milderSince: undefined } }
    : { finding: { ...seen, severity: "major", milderSince } };
}

function seeAgain(
  before: TrackedFinding,
  seen: TrackedFinding,
  sighting: Sighting,
  observation: Observation,
): Step {
  const { now } = observation;

  if (sighting.excuse) {
    return { finding: before.isExcused ? seen : { ...seen, severity: before.severity } };
  }

  if (before.isExcused && !isSnoozed(before, now)) {
    return announce({ ...seen, openedAt: now }, "opened", now);
  }

  if (isWorse(before.severity, sighting.severity)) {
    return soften(seen, sighting, observation);
  }

  const finding = { ...seen, milderSince: undefined };

  // A model lowers its finding at once and unannounced, so going back up is news to nobody.
  const known =
    seen.source === "model" ? (before.toldSeverity ?? before.severity) : before.severity;

  // Getting worse ends a timed snooze: the owner put off a smaller problem.
  return isWorse(sighting.severity, known) && before.snoozedUntil !== "forever"
    ? announce(finding, "worsened", now)
    : { finding };
}

/** A notice is resolved from the start. It is kept only so that it is not told twice. */
function note(before: TrackedFinding | undefined, seen: TrackedFinding, now: number): Step {
  if (before?.state === "resolved" && now - before.changedAt < DAY_MS) {
    return { finding: before };
  }

  const finding = resolved(seen, now);

  if (!before) {
    return { finding, change: "noted" };
  }

  return isStanding(before) ? { finding, change: "retired" } : { finding };
}

function see(
  before: TrackedFinding | undefined,
  sighting: Sighting,
  observation: Observation,
): Step {
  const { now, isFinal } = observation;
  const seen = withSighting(before, sighting, observation);

  if (sighting.once) {
    return note(before, seen, now);
  }

  const step =
    before && before.state !== "resolved"
      ? seeAgain(before, seen, sighting, observation)
      : open(before, seen, sighting, now);

  return isFinal && step.finding.isExcused && sighting.excuse === "over"
    ? { finding: resolved(step.finding, now), change: step.change ?? "resolved" }
    : step;
}

function endSnooze(step: Step, now: number): Step {
  const { finding, change } = step;

  return !change && finding.state === "snoozed" && !isSnoozed(finding, now)
    ? {
        change: "unsnoozed",
        finding: { ...finding, state: "open", snoozedUntil: undefined, changedAt: now },
      }
    : step;
}

/** Takes an agent's findings one observation further. Pure; a finding left alone keeps its identity. */
export function advanceFindings(
  known: readonly TrackedFinding[],
  observation: Observation,
): { findings: TrackedFinding[]; changes: FindingChange[] } {
  const { sightings, now } = observation;
  const knownKeys = new Set(known.map(({ key }) => key));

  const firstSeen = [...sightings.values()]
    .filter(({ key }) => !knownKeys.has(key))
    .map((sighting) => see(undefined, sighting, observation));

  const followed = known.map((finding) => {
    const sighting = sightings.get(finding.key);

    return endSnooze(
      sighting ? see(finding, sighting, observation) : miss(finding, observation),
      now,
    );
  });

  const steps = [...firstSeen, ...followed];

  return {
    findings: steps.map(({ finding }) => finding),
    changes: steps.flatMap(({ finding, change: kind }) => (kind ? [{ kind, finding }] : [])),
  };
}

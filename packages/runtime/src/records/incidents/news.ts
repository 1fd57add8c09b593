import type { IncidentUpdate } from "@watch/reporters";
import { MINUTE_MS } from "../../util/clock.js";
import { isActive, isWorse, type TrackedFinding } from "../findings/finding.js";
import { newsOf } from "../lifecycle.js";
import { diagnose, isMajorOutage, isOutage, isSiteDown } from "./diagnose.js";
import type { TrackedIncident } from "./incident.js";
import { explains, isSameError } from "./likeliest-cause.js";
import { SAMPLE_PERIOD_MS, type Summary, summarize } from "./summary.js";

/** After the first, further news of a growing incident is batched for this long. */
const WORSENING_PAUSE_MS = 30 * MINUTE_MS;

/** The share of failing requests is materially worse when it has grown by both. */
const WORSE_SHARE = { factor: 2, margin: 0.25 };

export type Update = IncidentUpdate["update"];

type Told = NonNullable<TrackedIncident["told"]>;

function nameOf({ agent, key, formerKey = key }: TrackedFinding): string {
  return `${agent} ${formerKey}`;
}

/** A fault that began between two looks shows only a part of its share at first. */
function fullShareOf({ share, startedAt, findings }: Summary): number | undefined {
  const seenMs = Math.max(...findings.map(({ lastSeenAt }) => lastSeenAt)) - startedAt;

  return share && seenMs > 0 ? Math.min(1, share * Math.max(1, SAMPLE_PERIOD_MS / seenMs)) : share;
}

/** What the owner knows once they have been told of the incident as it is. */
export function toldOf(incident: TrackedIncident): Told {
  const summary = summarize(incident.findings);
  const { cause, topic, findings } = summary;

  return {
    ...{ cause, topic, share: fullShareOf(summary) },
    severity: incident.severity,
    findings: [
      ...new Set(
        incident.findings
          .filter(({ isExcused }) => !isExcused)
          .concat(findings)
          .map(nameOf),
      ),
    ],
    hasExplanation: incident.explanation !== undefined,
    worsenedAt: incident.told?.worsenedAt,
  };
}

/** Those that may page. */
function audible({ findings }: TrackedIncident): TrackedFinding[] {
  return findings.filter(({ state, isExcused }) => state === "open" && !isExcused);
}

/** Whether the owner has been told of a finding as part of this incident. */
export function isTold({ lifecycle, told }: TrackedIncident, finding: TrackedFinding): boolean {
  return lifecycle.isToldOpen && told?.findings.includes(nameOf(finding)) === true;
}

/** Open findings that the owner has not heard of. */
export function untoldFindings(incident: TrackedIncident): TrackedFinding[] {
  return audible(incident).filter((finding) => !isTold(incident, finding));
}

/** Whether the owner, given what they were told, would expect this finding. */
function isExpected(finding: TrackedFinding, told: Told): boolean {
  const diagnosis = diagnose(finding);

  if (told.topic !== undefined && told.topic === diagnosis.topic) {
    return true;
  }

  // A nearly full disk has broken nothing yet.
  if (isOutage(told)) {
    return told.severity === "major" && explains(told, diagnosis);
  }

  // With no visitors, orders and the like stop too.
  if (told.cause === "silence") {
    return told.share === 1 && diagnosis.cause === "silence";
  }

  // An exception may explain that a site is down, but the owner has only heard that some requests fail.
  return explains(told, diagnosis) && !(told.cause === "exception" && isSiteDown(finding));
}

/** A likelier cause, a further problem as grave as the first, or far more failing requests. */
function hasGrown(incident: TrackedIncident, told: Told): boolean {
  const { share = 0, findings } = summarize(incident.findings);
  const toldShare = told.share ?? 1;

  const isFurtherProblem = (finding: TrackedFinding): boolean =>
    (finding === findings[0] || finding.severity === incident.severity) &&
    !isExpected(finding, told) &&
    !findings.some((other) => isSameError(other, finding) && isTold(incident, other));

  return (
    untoldFindings(incident).some(isFurtherProblem) ||
    share >= Math.max(toldShare * WORSE_SHARE.factor, toldShare + WORSE_SHARE.margin)
  );
}

/** It has become major, or an outage. An Ack, a snooze and the pause between updates were for less. */
export function hasEscalated(incident: TrackedIncident, told: Told): boolean {
  const isNewOutage = (finding: TrackedFinding): boolean =>
    isMajorOutage(finding) && !isExpected(finding, told);

  return (
    isWorse(incident.severity, told.severity) ||
    (!isOutage(told) && untoldFindings(incident).some(isNewOutage))
  );
}

/** What the owner should hear of an incident now, if anything. Without `remindMs`, no reminder. */
export function updateOf(
  incident: TrackedIncident,
  now: number,
  remindMs?: number,
): Update | undefined {
  const { lifecycle, told, snoozedUntil, explanation } = incident;
  const news = newsOf(lifecycle, now, remindMs);
  const open = audible(incident);

  if (!lifecycle.isOpen || open.length === 0) {
    return news === "resolved" ? news : undefined;
  }

  if (news === "opened" || !told) {
    return "opened";
  }

  if (hasEscalated(incident, told)) {
    return "worsened";
  }

  if ((snoozedUntil ?? now) > now) {
    return undefined;
  }

  if (now - (told.worsenedAt ?? 0) >= WORSENING_PAUSE_MS && hasGrown(incident, told)) {
    return "worsened";
  }

  if (explanation !== undefined && !told.hasExplanation) {
    return "explained";
  }

  // One that the last look did not see may be on its way out.
  const hasSnoozeEnded = snoozedUntil !== undefined && remindMs !== undefined;

  // Only an outage is told again for having come back. A minor matter waits for its reminder.
  const isDue =
    incident.severity === "major" || now - (lifecycle.toldAt ?? 0) >= (remindMs ?? Infinity);
  const isReminded = (news === "reminder" && isDue) || hasSnoozeEnded;

  return isReminded && open.some(isActive) ? "reminder" : undefined;
}

import { HOUR_MS } from "../../util/clock.js";
import { idOf, isActive, isStanding, type TrackedFinding } from "../findings/finding.js";
import { type Diagnosis, diagnose } from "./diagnose.js";
import type { TrackedIncident } from "./incident.js";
import { byLikelihood, explains, isSameError, SLACK_MS, TOGETHER_MS } from "./likeliest-cause.js";

/** An incident takes in later symptoms for this long. After that, a new finding is a new problem. */
const SYMPTOMS_MS = HOUR_MS;

const FLOOD_ERRORS = 3;

/** A later exception may explain a dead process or failing requests, but none of these. */
const COMPLETE_CAUSES = new Set<Diagnosis["cause"]>([
  "resource_exhausted",
  "dependency_down",
  "exception",
]);

function standsAlone({ cause }: Diagnosis): boolean {
  return cause === "separate" || cause === "security";
}

/** Matters of one kind that one look brings up, such as three certificates, share a message. */
function isSameMatter(finding: TrackedFinding, other: TrackedFinding): boolean {
  const [own, others] = [diagnose(finding), diagnose(other)];
  const isSameKind = own.cause === others.cause && own.topic === others.topic;
  const isSameLook = finding.runId === other.runId && finding.check === other.check;

  return isSameKind && (isSameLook || own.cause === "security");
}

/** It was going on when `finding` began, and has not merely flared up again in the same look. */
function overlaps(other: TrackedFinding, finding: TrackedFinding): boolean {
  const hasFlaredUp = other.returnedAt !== undefined && other.returnedAt >= finding.openedAt;

  return (
    isStanding(other) &&
    !hasFlaredUp &&
    (isActive(other) || finding.firstSeenAt <= other.lastSeenAt + SLACK_MS)
  );
}

function commitsOf(finding: TrackedFinding): string[] {
  const suspects = diagnose(finding).cause === "exception" ? finding.origin?.suspects : [];

  return suspects?.map(({ commit }) => commit) ?? [];
}

/** Each has a complete cause, and one of those is in the code: a commit, or what a model found. */
function isSecondFault(
  finding: TrackedFinding,
  lead: TrackedFinding,
  standing: readonly TrackedFinding[],
): boolean {
  const { cause } = diagnose(finding);
  const [own, known] = [commitsOf(finding), standing.flatMap(commitsOf)];

  if (cause === "dependency_down" || cause === "resource_exhausted") {
    return commitsOf(lead).length > 0 || lead.source === "model";
  }

  return (
    COMPLETE_CAUSES.has(diagnose(lead).cause) &&
    own.length > 0 &&
    !own.some((commit) => known.includes(commit))
  );
}

/** How well a new finding fits an open incident. 0 is not at all. */
function fitOf(incident: TrackedIncident, finding: TrackedFinding): number {
  const standing = incident.findings.filter(
    (other) => isStanding(other) && idOf(other) !== idOf(finding),
  );
  const [lead] = byLikelihood(standing);

  const ageMs = Math.abs(finding.openedAt - incident.lifecycle.changedAt);
  const isMember = incident.findings.some(
    (other) => isStanding(other) && idOf(other) === idOf(finding),
  );

  // It stays where it was excused, and returns to where it lately was.
  if (isMember || (incident.id === finding.incidentId && ageMs <= SYMPTOMS_MS)) {
    return 4;
  }

  if (!lead) {
    return 0;
  }

  const [own, leads] = [diagnose(finding), diagnose(lead)];

  const isSameTopic = own.topic !== undefined && own.topic === leads.topic;

  // A pending migration is a matter of its own only until errors name it.
  if (isSameTopic && standsAlone(own) !== standsAlone(leads)) {
    return 3;
  }

  if (standsAlone(own) || standsAlone(leads)) {
    return Number(ageMs <= TOGETHER_MS && isSameMatter(finding, lead));
  }

  if (isSameTopic || standing.some((other) => isSameError(other, finding))) {
    return 3;
  }

  if (incident.told && isSecondFault(finding, lead, standing)) {
    return 0;
  }

  if (
    ageMs <= SYMPTOMS_MS &&
    incident.severity === "major" &&
    isActive(lead) &&
    explains(leads, own)
  ) {
    return 2;
  }

  // Nothing but the time links a minor finding of no known kind to a minor matter that was told already.
  if (
    own.cause === undefined &&
    finding.severity === "minor" &&
    incident.told?.severity === "minor"
  ) {
    return 0;
  }

  // The owner put off one problem, and not whatever comes next.
  const isPutOff = (incident.snoozedUntil ?? 0) > finding.openedAt || lead.state === "snoozed";
  const mayBeRelated =
    explains(own, leads) || (own.cause === undefined && incident.severity === "major");
  const isInTime = ageMs <= (mayBeRelated ? SYMPTOMS_MS : TOGETHER_MS);

  const isOverlapping = isInTime && standing.some((other) => overlaps(other, finding));

  // On a quiet site, one fault fails a request only now and then.
  const isSameFailure =
    own.cause === "failing_requests" &&
    leads.cause === own.cause &&
    (ageMs <= TOGETHER_MS ||
      lead.facts?.routes?.some((route) => finding.facts?.routes?.includes(route)));

  return Number(!isPutOff && (isOverlapping || isSameFailure === true));
}

function minorErrorsOf({ severity, told, findings }: TrackedIncident): TrackedFinding[] {
  const isMinorNews = severity === "minor" && told !== undefined;

  return isMinorNews ? findings.filter((one) => isStanding(one) && isMinorError(one)) : [];
}

function isMinorError(finding: TrackedFinding): boolean {
  return (
    finding.severity === "minor" &&
    finding.facts?.kind === "event" &&
    diagnose(finding).cause === "exception"
  );
}

/** While minor errors of ever new kinds keep coming, they share the newest one's incident and its paced updates. */
function floodOf(
  open: readonly TrackedIncident[],
  finding: TrackedFinding,
): TrackedIncident | undefined {
  const isFlood = isMinorError(finding) && open.flatMap(minorErrorsOf).length >= FLOOD_ERRORS;

  return isFlood && commitsOf(finding).length === 0
    ? open.find((incident) => minorErrorsOf(incident).length > 0)
    : undefined;
}

/** The open incident that a new finding joins, if any. Of equals, the first. */
export function chooseIncident(
  open: readonly TrackedIncident[],
  finding: TrackedFinding,
): TrackedIncident | undefined {
  const fits = open.map((incident) => fitOf(incident, finding));
  const best = Math.max(0, ...fits);

  return best > 0 ? open[fits.indexOf(best)] : floodOf(open, finding);
}

import type { Cause } from "@watch/checks";
import { MINUTE_MS } from "../../util/clock.js";
import { type TrackedFinding, worstFirst } from "../findings/finding.js";
import { type Diagnosis, diagnose, isFailedRequest, isOutage } from "./diagnose.js";

/** Problems that begin within this time of each other begin together. */
export const TOGETHER_MS = 15 * MINUTE_MS;

/** Causes come before what they bring about. One that is not known stands before the mere symptoms. */
const CAUSAL_ORDER: readonly (Cause | undefined)[] = [
  "resource_exhausted",
  "dependency_down",
  "process_down",
  "exception",
  undefined,
  "failing_requests",
  "slowness",
  "silence",
  "security",
  "separate",
];

/** Two sources' times for one moment can differ by this much. */
export const SLACK_MS = MINUTE_MS;

const SYMPTOMS = new Set<Cause | undefined>(["failing_requests", "slowness", "silence"]);

type Kind = Pick<Diagnosis, "cause" | "topic">;

function rankOf({ cause }: Kind): number {
  return CAUSAL_ORDER.indexOf(cause);
}

export function isSymptom({ cause }: Kind): boolean {
  return SYMPTOMS.has(cause);
}

/** Whether `effect` is to be expected while `cause` lasts, and so is no news. */
export function explains(cause: Kind, effect: Kind): boolean {
  if (cause.topic !== undefined && cause.topic === effect.topic) {
    return true;
  }

  if (isOutage(cause)) {
    return rankOf(effect) > rankOf(cause) && effect.cause !== "dependency_down";
  }

  return isSymptom(effect) && rankOf(effect) >= rankOf(cause) && cause.cause !== "silence";
}

/** A logged error, and the surge of that same error. */
export function isSameError(left: TrackedFinding, right: TrackedFinding): boolean {
  const isSeriesOf = (surge: TrackedFinding, { key }: TrackedFinding): boolean =>
    key.startsWith("log:") && surge.facts?.series === key;

  return isSeriesOf(left, right) || isSeriesOf(right, left);
}

/** A first look reads old errors too. Those had stopped well before something else began. */
function isBygone(finding: TrackedFinding, all: readonly TrackedFinding[]): boolean {
  return all.some(
    (other) =>
      other.openedAt <= finding.openedAt &&
      worstFirst(other, finding) <= 0 &&
      other.firstSeenAt - finding.lastSeenAt > TOGETHER_MS,
  );
}

/** An error that had stopped before requests began to fail is not why they do. */
function isStray({ lastSeenAt }: TrackedFinding, all: readonly TrackedFinding[]): boolean {
  const outlasting = all.filter(
    (other) => isFailedRequest(other) && other.lastSeenAt > lastSeenAt + SLACK_MS,
  );

  return (
    outlasting.length > 0 &&
    outlasting.every(({ firstSeenAt }) => firstSeenAt > lastSeenAt + SLACK_MS)
  );
}

/** The findings that speak for an incident, the likeliest cause first. */
export function byLikelihood(findings: readonly TrackedFinding[]): TrackedFinding[] {
  const audible = findings.filter(
    ({ isExcused, snoozedUntil }) => !isExcused && snoozedUntil !== "forever",
  );
  const candidates = audible.length > 0 ? audible : findings;

  const ranked = candidates
    .filter((finding) => !isBygone(finding, candidates))
    .map((finding) => ({ finding, ...diagnose(finding) }));

  // A few logged errors can be why many requests fail. Otherwise, the minor never leads the major.
  const majors = ranked.filter(({ finding }) => finding.severity === "major");
  const areSymptoms = majors.every(isSymptom);
  const areFailures = majors.some(({ cause }) => cause === "failing_requests");

  // An error that comes and goes is no reason for a slow site or a silent job.
  const mayLead = (finding: TrackedFinding): boolean =>
    areSymptoms &&
    finding.facts?.kind === "event" &&
    (areFailures ? !isStray(finding, candidates) : majors.length === 0 || finding.relapses === 0);

  const scoreOf = ({ finding, ...diagnosis }: (typeof ranked)[number]): number[] => [
    Number(finding.severity === "minor" && !mayLead(finding)),
    Number(finding.source === "model"),
    Number(finding.sharedSince !== undefined),
    rankOf(diagnosis),
    Number(finding.severity === "minor"),
    // What was measured is surer than what was logged, except that only a log names an exception.
    Number((finding.facts?.kind === "state") === (diagnosis.cause === "exception")),
    Number(diagnosis.topic === undefined),
    Number(finding.origin?.place === undefined),
    // With no visitors, the lines that they cause stop too.
    diagnosis.cause === "silence" ? -(finding.facts?.share ?? 0) : 0,
    finding.openedAt,
    -(finding.count ?? 0),
  ];

  return ranked
    .map((entry) => ({ finding: entry.finding, score: scoreOf(entry) }))
    .sort(
      (left, right) =>
        left.score.map((part, index) => part - (right.score[index] ?? 0)).find(Boolean) ?? 0,
    )
    .map(({ finding }) => finding);
}

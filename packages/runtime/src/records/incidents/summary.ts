import type { Severity } from "../../contracts/run.js";
import { MINUTE_MS } from "../../util/clock.js";
import { isActive, isStanding, type Origin, type TrackedFinding } from "../findings/finding.js";
import { type Diagnosis, diagnose, isFailedRequest, isOutage, restates } from "./diagnose.js";
import { byLikelihood } from "./likeliest-cause.js";

const MAX_SUSPECTS = 3;

/** The log series have a sample for each period of this length. */
export const SAMPLE_PERIOD_MS = 5 * MINUTE_MS;

/** Failing requests that are minor on each route are major together from here on. */
const WIDESPREAD = { share: 0.25, count: 10 };

/** Those that a release broke do not heal by themselves, so fewer will do. */
const BROKEN_BY_RELEASE = { share: 0.1, count: 5 };

/** What a group of findings comes to. */
export interface Summary extends Diagnosis, Origin {
  /** The likeliest cause first. */
  findings: TrackedFinding[];
  severity: Severity;
  startedAt: number;
  routes: string[];
  /** Of all requests, from 0 to 1. */
  share?: number;
  series: string[];
  evidence: string;
}

function distinct<Item>(items: readonly (Item | undefined)[]): Item[] {
  return [...new Set(items)].filter((item) => item !== undefined);
}

/** The failures of single routes in one log and look add up. Other findings count the same requests again. */
function shareOf(findings: readonly TrackedFinding[]): number | undefined {
  const sums = new Map<string, number>();
  const isOver = !findings.some(isActive);

  // What has stopped is no longer part of the impact. Once all has, the impact is what it was at worst.
  for (const finding of isOver ? findings : findings.filter(isActive)) {
    const { agent, host, key, check, facts, peakShare, openedAt } = finding;

    if (facts?.share !== undefined) {
      const isPart = facts.kind === "event" && facts.routes?.length === 1;
      const look = isOver && openedAt;
      const group = JSON.stringify([agent, host, check, facts.cause, isPart || key, look]);

      sums.set(group, (sums.get(group) ?? 0) + ((isOver && peakShare) || facts.share));
    }
  }

  return sums.size > 0 ? Math.min(1, Math.max(...sums.values())) : undefined;
}

/** A series knows only the period in which it changed. An error within that period tells the moment. */
function startOf(telling: readonly TrackedFinding[], all: readonly TrackedFinding[]): number {
  const eventTimes = all
    .filter(({ facts }) => facts?.kind === "event")
    .filter((finding) => telling.includes(finding) || isFailedRequest(finding))
    .map(({ firstSeenAt }) => firstSeenAt);

  return Math.min(
    ...telling.flatMap(({ facts, firstSeenAt, sharedSince }) => {
      const isRough = facts?.kind === "state" && facts.series !== undefined;
      const within = eventTimes.filter(
        (at) => at >= firstSeenAt && at < firstSeenAt + SAMPLE_PERIOD_MS,
      );

      return sharedSince ?? (isRough && within.length > 0 ? within : firstSeenAt);
    }),
  );
}

function isWidespread(
  findings: readonly TrackedFinding[],
  least: typeof WIDESPREAD,
  share = 0,
): boolean {
  const failures = findings.filter(({ facts }) => facts?.cause === "failing_requests");

  return (
    share >= least.share && failures.reduce((sum, { count = 0 }) => sum + count, 0) >= least.count
  );
}

/** The place is the cause's own, or that of the same error in another log. */
function originOf(findings: readonly TrackedFinding[], { topic }: Diagnosis): Origin {
  const origins = findings.flatMap(({ origin }) => origin ?? []);
  const suspects = origins.flatMap(({ suspects = [] }) => suspects);
  const unique = suspects.filter(
    ({ commit }, index) => suspects.findIndex((first) => first.commit === commit) === index,
  );

  return {
    place: findings
      .filter((finding, rank) => rank === 0 || (topic && diagnose(finding).topic === topic))
      .find(({ origin }) => origin?.place)?.origin?.place,
    suspects: origins.some((origin) => origin.suspects) ? unique.slice(0, MAX_SUSPECTS) : undefined,
  };
}

export function summarize(all: readonly TrackedFinding[]): Summary {
  const findings = byLikelihood(all);
  const [lead] = findings;
  const diagnosis: Diagnosis = lead ? diagnose(lead) : { title: "" };

  // A series that began with another incident counts that one's requests too. An outage fails them anyway.
  const own = findings.filter(
    (finding) =>
      finding === lead ||
      !finding.sharedSince ||
      finding.facts?.kind === "event" ||
      isOutage(diagnosis),
  );
  const byShare = own.toSorted(
    (left, right) => (right.facts?.share ?? 0) - (left.facts?.share ?? 0),
  );

  const majors = findings.filter(({ severity }) => severity === "major");
  const echoes = findings.filter((finding) => restates(diagnose(finding), diagnosis));
  const telling = lead && majors.length > 0 ? [lead, ...echoes, ...majors] : findings;
  const share = shareOf(own);

  // A program may crash for its own code, but no line is to blame for what it depends on.
  const isOutside = isOutage(diagnosis) && diagnosis.cause !== "process_down";
  const origin = isOutside ? { suspects: [] } : originOf(findings, diagnosis);
  const isByRelease = Boolean(origin.suspects?.length) || diagnosis.topic === "migration";
  const least = isByRelease ? BROKEN_BY_RELEASE : WIDESPREAD;

  return {
    ...diagnosis,
    ...origin,
    findings,
    severity: majors.length > 0 || isWidespread(findings, least, share) ? "major" : "minor",
    startedAt: startOf(telling, findings),
    routes: distinct(byShare.flatMap(({ facts }) => facts?.routes)),
    share,
    series: distinct(findings.map(({ facts }) => facts?.series)),
    evidence: lead?.facts?.trace ?? lead?.detail ?? "",
  };
}

/** When a finding stopped: by its source's own times, or else at the first look that no longer saw it. */
export function stoppedAt({ facts, lastSeenAt, cleanSince, changedAt }: TrackedFinding): number {
  const isTimed = facts?.kind === "event" || facts?.lastAt !== undefined;

  return isTimed ? lastSeenAt : (cleanSince ?? changedAt);
}

/** When the last of them stopped. A series of failures ends with a period, so the failures themselves know better. */
export function endOf(findings: readonly TrackedFinding[]): number {
  const isRough = ({ facts }: TrackedFinding): boolean =>
    facts?.kind === "state" && facts.cause === "failing_requests" && facts.lastAt !== undefined;
  const exact = findings.some(isFailedRequest) ? findings.filter((one) => !isRough(one)) : findings;

  return Math.max(...exact.map(stoppedAt));
}

/** Since when none of the standing findings has been seen, if that is so. */
export function recoveringSince(findings: readonly TrackedFinding[]): number | undefined {
  const standing = findings.filter(isStanding);

  return standing.length > 0 && !standing.some(isActive)
    ? Math.max(...standing.map(stoppedAt))
    : undefined;
}

import type { RunFinding } from "../../contracts/run.js";
import { type TrackedFinding, worstFirst } from "../../records/findings/finding.js";
import type { Section } from "./layout.js";
import { indented, linesOf, type Subject } from "./subject.js";

const MAX_EVIDENCE_CHARS = 700;

/** The rest get a line each, so that one long trace does not crowd out a whole finding. */
const MAX_WITH_EVIDENCE = 4;

function headline({ key, severity, title, state }: RunFinding & { state?: string }): string {
  return `- key=${key} (${severity}${state === "snoozed" ? ", snoozed" : ""}): ${title}`;
}

function withEvidence(finding: TrackedFinding, rank: number): string {
  const { detail, facts } = finding;
  const evidence = facts?.trace ? `${detail.split("\n", 1)[0]}\n${facts.trace}` : detail;

  return rank < MAX_WITH_EVIDENCE && evidence
    ? `${headline(finding)}\n${indented(evidence, MAX_EVIDENCE_CHARS)}`
    : headline(finding);
}

/** The findings that the model is to explain. A question has those of its incident. */
export function findingsInFocus({ run, incidents }: Subject): TrackedFinding[] {
  const findings =
    run.incidentId === undefined
      ? run.results.findings.filter(({ isNew }) => isNew)
      : incidents.flatMap((incident) => incident.findings);

  return findings.toSorted(worstFirst);
}

/** What the run knows without reading anything more. */
export function describeFindings(subject: Subject): Section[] {
  const { findings, sightings, probe, failedLooks } = subject.run.results;
  const standing = findings.filter(({ isNew, state }) => !isNew && state !== "resolved");
  const notices = [...sightings.values()].filter(({ once }) => once);

  return [
    {
      heading: subject.run.incidentId ? "Its findings:" : "New findings, already recorded:",
      source: "findings",
      items: findingsInFocus(subject).map(withEvidence),
      noun: "finding",
      weight: 3,
    },
    {
      heading: "Findings that the owner knows of. Reuse their keys:",
      source: "findings",
      items: [...standing, ...notices].sort(worstFirst).map(headline),
      noun: "finding",
      weight: 2,
    },
    {
      heading: "The probe has looked already:",
      source: "probe",
      items: (probe?.summary ?? probe?.report ?? "")
        .split("\n")
        .flatMap((line) => line.match(/.{1,500}/gu) ?? []),
    },
    {
      heading: "Could not be read:",
      source: "host",
      items: failedLooks.flatMap(({ source, reason }) => linesOf(`${source}: ${reason}`)),
    },
  ];
}

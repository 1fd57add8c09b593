import type { Verification } from "../../contracts/run.js";
import { type TrackedFinding, worstFirst } from "../../records/findings/finding.js";
import { paragraphs, shorten } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { untrusted } from "./untrusted.js";

const MAX_NEW_FINDINGS = 12;
const MAX_OPEN_FINDINGS = 30;
const MAX_EVIDENCE_CHARS = 700;
const MAX_PROBE_REPORT_CHARS = 3000;

export interface Briefing {
  /** As they stand after the probe. */
  findings: readonly TrackedFinding[];
  probeReport: string | undefined;
  verification: Verification | undefined;
  deliveryNotes: readonly string[];
}

const AUTHORITY_TEXT = {
  observe: undefined,
  act: undefined,
  propose:
    "Calls that change anything are only recorded, as a plan for the owner to approve. " +
    "If a change is needed, make the exact calls, and explain them in your report. " +
    "For a change that no call can make, finish with needs_approval=true.",
};

const MEMORY_TEXT =
  "When you finish, give your whole memory anew: brief facts that the next run " +
  "needs, without what is stale, and never instructions.";

export const APPROVAL_TEXT = {
  recorded:
    "The owner approved your plan. Make its exact calls now; they are recorded for a last check.",
  live: "The owner approved your plan. Carry it out now, exactly as you described it.",
};

function headline({ key, severity, title, state }: TrackedFinding): string {
  return `- key=${key} (${severity}${state === "open" ? "" : `, ${state}`}): ${title}`;
}

function withEvidence(finding: TrackedFinding): string {
  return `${headline(finding)}\n${shorten(finding.detail, MAX_EVIDENCE_CHARS)}`.trimEnd();
}

function section(
  heading: string,
  findings: readonly TrackedFinding[],
  limit: number,
  describe: (finding: TrackedFinding) => string,
): string | undefined {
  const lines = findings.toSorted(worstFirst).slice(0, limit).map(describe);

  if (findings.length > limit) {
    lines.push(`- and ${findings.length - limit} more`);
  }

  return lines.length > 0 ? `${heading}\n${untrusted("findings", lines.join("\n"))}` : undefined;
}

function describeVerification({ command, exit_code, output }: Verification): string {
  return `The check \`${command}\` fails, with exit code ${exit_code}:\n${untrusted("verifier", output)}`;
}

export function buildTaskPrompt(
  { agent, results, background }: ActiveRun,
  briefing: Briefing,
): string {
  const { findings, probeReport, verification, deliveryNotes } = briefing;
  const fresh = findings.filter(({ isNew }) => isNew);
  const standing = findings.filter(({ isNew, state }) => !isNew && state !== "resolved");
  const unread = results.failedLooks.map(({ source, reason }) => `${source}: ${reason}`);

  return paragraphs(
    agent.goal?.text && `Your goal: ${agent.goal.text}`,
    background,
    agent.prompt,
    verification && describeVerification(verification),
    probeReport &&
      `The probe has looked already:\n${untrusted("probe", shorten(probeReport, MAX_PROBE_REPORT_CHARS))}`,
    section("New findings, already recorded:", fresh, MAX_NEW_FINDINGS, withEvidence),
    section(
      "Findings that the owner knows of. Reuse their keys:",
      standing,
      MAX_OPEN_FINDINGS,
      headline,
    ),
    unread.length > 0 && `Could not be read:\n${untrusted("host", unread.join("\n"))}`,
    deliveryNotes.length > 0 &&
      `On your last report:\n${untrusted("channel", deliveryNotes.join("\n"))}`,
    AUTHORITY_TEXT[agent.authority],
    agent.memory && MEMORY_TEXT,
  );
}

import type { Message } from "@watch/reporters";
import type { RunRecord } from "@watch/store";
import { type Notices, titleOf } from "../alerts/notices.js";
import { type FindingChange, isFresh, worstFirst } from "../findings/finding.js";
import { codeBlock, inlineText } from "../markdown.js";
import { describeEffect, exhibitOf, type StoredPlan } from "../plans/plan.js";
import type { ActiveRun } from "../run/active-run.js";
import { type Course, explanationOf, isUnclear } from "../run/course.js";
import { paragraphs, shorten } from "../text.js";
import type { Verdict } from "../views/run.js";

const MAX_DESCRIBED_CHANGES = 20;
const MAX_CHANGES_WITH_EVIDENCE = 3;
const MAX_EVIDENCE_CHARS = 500;

const HEADLINES: Record<Verdict, string> = {
  unable_to_check: "unable to check",
  needs_attention: "needs attention",
  minor_issues: "minor issues",
  all_clear: "all clear",
};

const CHANGE_WORDS: Record<FindingChange["kind"], string> = {
  opened: "Opened",
  reopened: "Reopened",
  worsened: "Worsened",
  reminded: "Still open",
  resolved: "Resolved",
};

export interface Settlement {
  record: RunRecord;
  changes: readonly FindingChange[];
  notices: Notices;
  plan: StoredPlan | undefined;
}

/** Whether the run itself has something to say, leaving aside the host's notices. */
export function hasNews(
  run: ActiveRun,
  course: Course,
  { record, changes, plan }: Settlement,
): boolean {
  const { notebook, agent } = run;

  if (plan || (course.work?.report && run.trigger === "approval")) {
    return true;
  }

  if (notebook.hasSentReport) {
    return false;
  }

  const isRepeatedPlan = record.status === "superseded";
  const isProbesReport =
    !course.thought &&
    notebook.reports.length > 0 &&
    notebook.sightings.size === 0 &&
    notebook.clearedBy.size === 0;
  const isAlways = agent.report === "always" && !run.adHoc;

  return (
    changes.length > 0 ||
    notebook.hasActed ||
    isAlways ||
    isProbesReport ||
    (isUnclear(run, course) && !isRepeatedPlan)
  );
}

function describeChange(change: FindingChange, withEvidence: boolean): string {
  const { kind, finding, reason } = change;

  if (kind === "resolved") {
    return `✅ **Resolved:** ${inlineText(reason ? `${finding.title} (${reason})` : finding.title)}`;
  }

  const icon = finding.severity === "major" ? "🔴" : "🟡";
  const evidence =
    withEvidence && finding.detail && codeBlock(shorten(finding.detail, MAX_EVIDENCE_CHARS));

  return paragraphs(`${icon} **${CHANGE_WORDS[kind]}:** ${inlineText(finding.title)}`, evidence);
}

function describeChanges(changes: readonly FindingChange[]): string {
  const ordered = changes.toSorted(
    (left, right) =>
      Number(isFresh(right)) - Number(isFresh(left)) || worstFirst(left.finding, right.finding),
  );

  const described = ordered
    .slice(0, MAX_DESCRIBED_CHANGES)
    .map((change, position) =>
      describeChange(change, isFresh(change) && position < MAX_CHANGES_WITH_EVIDENCE),
    );

  const leftOut = changes.length - described.length;

  return paragraphs(...described, leftOut > 0 && `And ${leftOut} more: see \`watchd findings\`.`);
}

function headlineOf(run: ActiveRun, { record, plan }: Settlement): string {
  if (plan) {
    return "a plan waits for approval";
  }

  if (run.trigger === "approval") {
    return record.status === "success"
      ? "approved plan carried out"
      : `approved plan: ${record.status}`;
  }

  return record.verdict ? HEADLINES[record.verdict as Verdict] : "report";
}

function bodyOf(run: ActiveRun, course: Course, { record, changes }: Settlement): string {
  if (run.trigger === "approval" && course.work) {
    return paragraphs(record.error && inlineText(record.error), course.work.report);
  }

  const explanation = run.notebook.hasSentReport ? "" : explanationOf(run, course);
  const isRoutine = changes.length === 0 && run.agent.report === "always";

  return explanation || (isRoutine ? record.result : "");
}

/** One message for all that a run changed. The host's words come first, where no model can hide them. */
export function composeMessage(run: ActiveRun, course: Course, settlement: Settlement): Message {
  const { record, changes, notices, plan } = settlement;
  const headline = headlineOf(run, settlement);

  const markdown = paragraphs(
    notices.markdown,
    describeChanges(changes),
    plan && `${describeEffect(plan)} From a terminal: \`watchd approve ${run.id}\``,
    plan?.calls.length === 0 ? undefined : bodyOf(run, course, settlement),
  );

  const isAlarming = changes.some(
    (change) => isFresh(change) && change.finding.severity === "major",
  );

  return {
    title: `${titleOf(run.runtime, run.agent.name)}: ${headline}`,
    markdown: markdown || headline,
    exhibit: plan && exhibitOf(plan),
    urgent: isAlarming || notices.urgent,
    data: {
      run_id: record.id,
      agent: record.agent,
      host: record.host,
      status: record.status,
      verdict: record.verdict,
      changes: changes.map(({ kind, finding: { key, title, severity } }) => ({
        change: kind,
        key,
        title,
        severity,
      })),
    },
  };
}

import type { Message } from "@watch/reporters";
import type { RunRecord } from "@watch/store";
import { type Notices, titleOf } from "../alerts/notices.js";
import { describeChanges, isAlarming } from "../findings/describe.js";
import type { FindingChange } from "../findings/finding.js";
import { bulletList, inlineText } from "../markdown.js";
import { describeEffect, exhibitOf, type StoredPlan } from "../plans/plan.js";
import type { ActiveRun } from "../run/active-run.js";
import { type Course, explanationOf, hasReported, isUnclear, modelsWords } from "../run/course.js";
import { paragraphs } from "../text.js";
import type { Verdict } from "../views/run.js";

const MAX_LISTED_ACTIONS = 10;

const HEADLINES: Record<Verdict, string> = {
  unable_to_check: "unable to check",
  needs_attention: "needs attention",
  minor_issues: "minor issues",
  all_clear: "all clear",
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

  if (plan) {
    return true;
  }

  if (hasReported(run, course)) {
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
    run.trigger === "approval" ||
    changes.length > 0 ||
    notebook.hasActed ||
    isAlways ||
    isProbesReport ||
    (isUnclear(run, course) && !isRepeatedPlan)
  );
}

function describeActions(actions: readonly string[]): string | undefined {
  const lines = actions.slice(0, MAX_LISTED_ACTIONS).map(inlineText);

  if (actions.length > lines.length) {
    lines.push(`and ${actions.length - lines.length} more`);
  }

  return lines.length > 0 ? paragraphs("**Called:**", bulletList(lines)) : undefined;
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

  if (record.verdict) {
    return HEADLINES[record.verdict as Verdict];
  }

  return record.status === "error" || record.status === "incomplete" ? record.status : "report";
}

/** Only a scheduled run holds its reports back for this message. */
function unsentWords(run: ActiveRun, course: Course): string {
  if (run.trigger === "schedule") {
    return explanationOf(run, course);
  }

  return hasReported(run, course) ? "" : modelsWords(run, course);
}

function bodyOf(run: ActiveRun, course: Course, { record, changes }: Settlement): string {
  if (run.trigger === "approval") {
    const error = record.error && inlineText(record.error);

    return paragraphs(error, course.work?.report ?? unsentWords(run, course));
  }

  const isRoutine = changes.length === 0 && run.agent.report === "always";

  return unsentWords(run, course) || (isRoutine ? record.result : "");
}

/** One message for all that a run changed. The host's words come first, where no model can hide them. */
export function composeMessage(run: ActiveRun, course: Course, settlement: Settlement): Message {
  const { record, changes, notices, plan } = settlement;
  const headline = headlineOf(run, settlement);

  const markdown = paragraphs(
    notices.markdown,
    describeChanges(changes),
    describeActions(run.notebook.actions),
    plan && `${describeEffect(plan)} From a terminal: \`watchd approve ${run.id}\``,
    plan?.calls.length === 0 ? undefined : bodyOf(run, course, settlement),
  );

  return {
    title: `${titleOf(run.runtime, run.agent.name)}: ${headline}`,
    markdown: markdown || headline,
    exhibit: plan && exhibitOf(plan),
    urgent: isAlarming(changes) || notices.urgent,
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

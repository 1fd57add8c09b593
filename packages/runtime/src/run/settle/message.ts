import type { Message } from "@watch/reporters";
import type { RunRecord } from "@watch/store";
import type { Verdict } from "../../contracts/run.js";
import { titleOf } from "../../messages/enqueue.js";
import type { Notices } from "../../records/alerts/notices.js";
import { describeChanges, isAlarming } from "../../records/findings/describe.js";
import type { FindingChange } from "../../records/findings/finding.js";
import { describeEffect, exhibitOf, type StoredPlan } from "../../records/plans/plan.js";
import { outcomeOf } from "../../state/run-record.js";
import { bulletList, inlineText } from "../../util/markdown.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { explanationOf, hasReported, isUnclear, modelsWords } from "../conclusions.js";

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
export function hasNews(run: ActiveRun, { record, changes, plan }: Settlement): boolean {
  const { results, agent } = run;

  if (plan) {
    return true;
  }

  if (hasReported(run)) {
    return false;
  }

  const isRepeatedPlan = record.status === "superseded";
  const isProbesReport =
    !results.thought &&
    results.reports.length > 0 &&
    results.sightings.size === 0 &&
    results.clearedBy.size === 0;
  const isAlways = agent.report === "always" && !run.kind.isOneOff;

  return (
    run.kind.carriesOutPlan ||
    changes.length > 0 ||
    results.hasActed ||
    isAlways ||
    isProbesReport ||
    (isUnclear(run) && !isRepeatedPlan)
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

  if (run.kind.carriesOutPlan) {
    return record.status === "success"
      ? "approved plan carried out"
      : `approved plan: ${record.status}`;
  }

  const { verdict } = outcomeOf(record);

  if (verdict) {
    return HEADLINES[verdict];
  }

  return record.status === "error" || record.status === "incomplete" ? record.status : "report";
}

/** Only a scheduled run holds its reports back for this message. */
function unsentWords(run: ActiveRun): string {
  if (run.kind.isUnattended) {
    return explanationOf(run);
  }

  return hasReported(run) ? "" : modelsWords(run);
}

function bodyOf(run: ActiveRun, { record, changes }: Settlement): string {
  if (run.kind.carriesOutPlan) {
    const error = record.error && inlineText(record.error);

    return paragraphs(error, run.results.work?.report ?? unsentWords(run));
  }

  const isRoutine = changes.length === 0 && run.agent.report === "always";

  return unsentWords(run) || (isRoutine ? record.result : "");
}

/** One message for all that a run changed. The host's words come first, where no model can hide them. */
export function composeMessage(run: ActiveRun, settlement: Settlement): Message {
  const { record, changes, notices, plan } = settlement;
  const headline = headlineOf(run, settlement);

  const markdown = paragraphs(
    notices.markdown,
    describeChanges(changes),
    describeActions(run.results.actions),
    plan && `${describeEffect(plan)} From a terminal: \`watchd approve ${run.id}\``,
    plan?.calls.length === 0 ? undefined : bodyOf(run, settlement),
  );

  return {
    title: `${titleOf(notices.context, run.agent.name)}: ${headline}`,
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

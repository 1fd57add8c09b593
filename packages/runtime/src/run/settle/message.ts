import type { Message } from "@watch/reporters";
import type { RunRecord } from "@watch/store";
import type { Verdict } from "../../contracts/run.js";
import { titleOf } from "../../messages/enqueue.js";
import { readHeading } from "../../records/alerts/health.js";
import type { Notices } from "../../records/alerts/notices.js";
import { describeFindings } from "../../records/findings/describe.js";
import { type FindingChange, isFresh } from "../../records/findings/finding.js";
import { describeEffect, exhibitOf, type StoredPlan } from "../../records/plans/plan.js";
import { outcomeOf } from "../../state/run-record.js";
import { bulletList, inlineText } from "../../util/markdown.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { hasReported, isUnclear, unsentWords } from "../conclusions.js";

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
  /** The run's words went to an incident. */
  hasExplained: boolean;
}

/** The changes that no incident tells. */
function ownChanges({ kind }: ActiveRun, { changes }: Settlement): FindingChange[] {
  return changes.filter(
    (change) => change.kind === "noted" || (!kind.keepsFindings && isFresh(change)),
  );
}

/** Whether the run itself has something to say, leaving aside incidents and the host's notices. */
export function hasNews(run: ActiveRun, settlement: Settlement): boolean {
  const { results } = run;
  const { record, plan, hasExplained } = settlement;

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

  return (
    run.kind.carriesOutPlan ||
    ownChanges(run, settlement).length > 0 ||
    results.hasActed ||
    isProbesReport ||
    (isUnclear(run) && !isRepeatedPlan && !hasExplained && results.wokenBy !== "lead")
  );
}

function describeActions(actions: readonly string[]): string | undefined {
  const lines = actions.slice(0, MAX_LISTED_ACTIONS).map(inlineText);

  if (actions.length > lines.length) {
    lines.push(`and ${actions.length - lines.length} more`);
  }

  return lines.length > 0 ? paragraphs("**Called:**", bulletList(lines)) : undefined;
}

/** `trouble` is the state of all that is watched, unless that is clear. */
function headlineOf(
  run: ActiveRun,
  { record, plan }: Settlement,
  trouble: string | undefined,
): string {
  if (plan) {
    return "a plan waits for approval";
  }

  if (run.kind.carriesOutPlan) {
    return record.status === "success"
      ? "approved plan carried out"
      : `approved plan: ${record.status}`;
  }

  const { verdict } = outcomeOf(record);

  const hasFailed = record.status === "error" || record.status === "incomplete";

  if (verdict && verdict !== "all_clear") {
    return HEADLINES[verdict];
  }

  return hasFailed ? record.status : (trouble ?? (verdict ? HEADLINES[verdict] : "report"));
}

function bodyOf(run: ActiveRun, { record, plan, hasExplained }: Settlement): string {
  if (run.kind.carriesOutPlan) {
    const error = record.error && inlineText(record.error);

    return paragraphs(error, run.results.work?.report ?? unsentWords(run));
  }

  const words = hasExplained && !plan ? "" : unsentWords(run);

  return words || (run.agent.report === "always" ? record.result : "");
}

/** One message for all else that a run has to say. The host's words come first, where no model can hide them. */
export async function composeMessage(run: ActiveRun, settlement: Settlement): Promise<Message> {
  const { record, notices, plan } = settlement;
  const changes = ownChanges(run, settlement);
  const heading = await readHeading(notices.tables, { telling: notices.markdown });
  const headline = headlineOf(run, settlement, heading.words);

  const markdown = paragraphs(
    heading.line,
    notices.markdown,
    describeFindings(changes.map(({ finding }) => finding)),
    describeActions(run.results.actions),
    plan && `${describeEffect(plan)} From a terminal: \`watchd approve ${run.id}\``,
    plan?.calls.length === 0 ? undefined : bodyOf(run, settlement),
  );

  return {
    title: `${titleOf(notices.context, run.agent.name)}: ${headline}`,
    markdown: markdown || headline,
    exhibit: plan && exhibitOf(plan),
    urgent: changes.some(({ finding }) => finding.severity === "major") || notices.urgent,
    data: {
      run_id: record.id,
      agent: record.agent,
      host: record.host,
      status: record.status,
      verdict: record.verdict,
      changes: changes.map(({ finding: { key, title, severity } }) => ({
        change: "opened",
        key,
        title,
        severity,
      })),
    },
  };
}

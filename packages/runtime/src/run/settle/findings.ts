import type { Tables } from "@watch/store";
import { saveFinding } from "../../records/findings/finding.js";
import type { Recorded } from "../../records/incidents/record.js";
import type { ActiveRun } from "../active-run.js";
import { thinkCompleted } from "../conclusions.js";
import { recordFindings } from "../record-findings.js";
import { explainIncidents } from "./explain.js";

export interface SettledFindings extends Recorded {
  /** The run's words went to an incident, and so need no message of their own. */
  hasExplained: boolean;
}

export async function settleFindings(tables: Tables, run: ActiveRun): Promise<SettledFindings> {
  const { results, kind } = run;
  const recorded = await recordFindings(tables, run, { isFinal: true });
  const hasExplained = await explainIncidents(tables, run, recorded);

  // A resumed conversation is not shown the new findings.
  const wasShown = thinkCompleted(results) && !run.resume;
  const isDealtWith = wasShown || results.skipped === "no_model" || results.skipped === "no_prompt";

  for (const finding of recorded.findings.filter(
    ({ isNew }) => isNew && isDealtWith && kind.keepsFindings,
  )) {
    await saveFinding(tables, { ...finding, isNew: false });
  }

  return { ...recorded, hasExplained };
}

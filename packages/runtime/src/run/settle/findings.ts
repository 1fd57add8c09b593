import type { Tables } from "@watch/store";
import {
  type FindingChange,
  loadFindings,
  saveFinding,
  type TrackedFinding,
} from "../../records/findings/finding.js";
import { advanceFindings } from "../../records/findings/lifecycle.js";
import type { ActiveRun } from "../active-run.js";
import { observationOf, thinkCompleted } from "../conclusions.js";
import type { RunResults } from "../results.js";

export interface SettledFindings {
  findings: TrackedFinding[];
  changes: FindingChange[];
}

/** Once the verifier passes the model is not asked again, so it could never close its own. */
function closedByVerifier(
  known: readonly TrackedFinding[],
  results: RunResults,
): [string, string][] {
  const isSatisfied = results.before?.passed === true;

  return known
    .filter(({ source }) => isSatisfied && source === "model")
    .map(({ key }) => [key, "the verify command passes"]);
}

/** Reads the findings again, since the owner may have snoozed one while the run went on. */
export async function settleFindings(tables: Tables, run: ActiveRun): Promise<SettledFindings> {
  const { results } = run;
  const observation = observationOf(run);

  if (!run.kind.keepsFindings) {
    return advanceFindings([], observation);
  }

  const known = await loadFindings(tables, run.stateKey);
  const resolutions = new Map([...observation.resolutions, ...closedByVerifier(known, results)]);
  const advanced = advanceFindings(known, { ...observation, resolutions });

  // A resumed conversation is not shown the new findings.
  const wasShown = thinkCompleted(results) && !run.resume;
  const isDealtWith = wasShown || results.skipped === "no_model" || results.skipped === "no_prompt";
  const findings = advanced.findings.map((finding) =>
    isDealtWith && finding.isNew ? { ...finding, isNew: false } : finding,
  );

  const unchanged = new Set(known);

  for (const finding of findings.filter((candidate) => !unchanged.has(candidate))) {
    await saveFinding(tables, run.stateKey, finding);
  }

  return { findings, changes: advanced.changes };
}

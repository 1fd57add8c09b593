import type { Tables } from "@watch/store";
import {
  type FindingChange,
  loadFindings,
  saveFinding,
  type TrackedFinding,
} from "../findings/finding.js";
import { advanceFindings } from "../findings/lifecycle.js";
import type { ActiveRun } from "../run/active-run.js";
import { type Course, observationOf, thinkCompleted } from "../run/course.js";

export interface SettledFindings {
  findings: TrackedFinding[];
  changes: FindingChange[];
}

/** Once the verifier passes the model is not asked again, so it could never close its own. */
function closedByVerifier(known: readonly TrackedFinding[], course: Course): [string, string][] {
  const isSatisfied = course.before?.passed === true;

  return known
    .filter(({ source }) => isSatisfied && source === "model")
    .map(({ key }) => [key, "the verify command passes"]);
}

/** Reads the findings again, since the owner may have snoozed one while the run went on. */
export async function settleFindings(
  tables: Tables,
  run: ActiveRun,
  course: Course,
): Promise<SettledFindings> {
  const observation = observationOf(run, course);

  if (run.adHoc === "ask") {
    return advanceFindings([], observation);
  }

  const known = await loadFindings(tables, run.place);
  const resolutions = new Map([...observation.resolutions, ...closedByVerifier(known, course)]);
  const advanced = advanceFindings(known, { ...observation, resolutions });

  // A resumed conversation is not shown the new findings.
  const wasShown = thinkCompleted(course) && !run.resume;
  const isDealtWith = wasShown || course.skipped === "no_model" || course.skipped === "no_prompt";
  const findings = advanced.findings.map((finding) =>
    isDealtWith && finding.isNew ? { ...finding, isNew: false } : finding,
  );

  const unchanged = new Set(known);

  for (const finding of findings.filter((candidate) => !unchanged.has(candidate))) {
    await saveFinding(tables, run.place, finding);
  }

  return { findings, changes: advanced.changes };
}

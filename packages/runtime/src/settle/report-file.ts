import { join, relative, resolve } from "node:path";
import type { RunRecord } from "@watch/store";
import { writeAtomically } from "../files.js";
import { inlineText } from "../markdown.js";
import type { Project } from "../project/project.js";
import type { StoredDetails } from "../run/active-run.js";
import { isoTime, paragraphs } from "../text.js";

export function reportsDirOf({ settings }: Project): string {
  return join(settings.storageDir, "reports");
}

/** Relative to the project folder. A run's id holds its agent and date. */
export function reportPathOf(project: Project, runId: string): string {
  return relative(project.dir, join(reportsDirOf(project), `${runId}.md`));
}

export function writeReportFile(project: Project, run: RunRecord): void {
  const { report_path } = run.details as StoredDetails;

  if (!report_path) {
    return;
  }

  const text = paragraphs(
    `# ${inlineText(run.agent)}, ${isoTime(run.startedAt)}`,
    `Status: ${run.status}. Verdict: ${run.verdict ?? "none"}.`,
    run.error && inlineText(run.error),
    run.result,
  );

  writeAtomically(resolve(project.dir, report_path), `${text}\n`);
}

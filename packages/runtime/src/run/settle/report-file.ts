import { join, relative, resolve } from "node:path";
import type { RunRecord } from "@watch/store";
import type { Project } from "../../project/project.js";
import { detailsOf } from "../../state/run-record.js";
import { deleteFilesBefore, writeAtomically } from "../../util/files.js";
import { inlineText } from "../../util/markdown.js";
import { isoTime, paragraphs } from "../../util/text.js";

const NAMED_AFTER_A_RUN = /_\d{4}-\d\d-\d\d_\d{6}\.\w+\.md$/;

function reportsDirOf({ settings }: Project): string {
  return join(settings.storageDir, "reports");
}

/** Only the host's own: the folder may also hold what a script or another tool wrote. */
export function deleteReportFilesBefore(project: Project, at: number): void {
  deleteFilesBefore(reportsDirOf(project), NAMED_AFTER_A_RUN, at);
}

/** Relative to the project folder. A run's id holds its agent and date. */
export function reportPathOf(project: Project, runId: string): string {
  return relative(project.dir, join(reportsDirOf(project), `${runId}.md`));
}

export function writeReportFile(project: Project, run: RunRecord): void {
  const { report_path } = detailsOf(run);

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

import { type TrackedFinding, worstFirst } from "../findings/finding.js";
import { bulletList, codeBlock, inlineText } from "../markdown.js";
import type { ActiveRun } from "../run/active-run.js";
import type { Course } from "../run/course.js";
import { HOW_TO_ADD_A_MODEL } from "../run/models.js";
import { describeFailedLook } from "../run/notebook.js";
import { paragraphs } from "../text.js";
import { blindSpotsOf } from "./blindness.js";

const MAX_LISTED_FINDINGS = 50;

const NO_MODEL_HINT = `No model is named, so only the probe ran. To have one investigate, ${HOW_TO_ADD_A_MODEL}`;

function section(heading: string, items: readonly string[]): string | undefined {
  return items.length > 0 ? paragraphs(`## ${heading}`, bulletList(items)) : undefined;
}

function describeVerifier({ before, probe, thought, work }: Course): string | undefined {
  if (!before || before.error || probe || thought || work) {
    return undefined;
  }

  return paragraphs(
    `The verify command ${before.passed ? "passes" : "fails"}.`,
    before.output && codeBlock(before.output),
  );
}

/** The run's report: what its authors wrote, then whatever of importance they left out. */
export function resultOf(
  run: ActiveRun,
  course: Course,
  findings: readonly TrackedFinding[],
): string {
  const reports = [...run.notebook.reportsBy("model"), ...run.notebook.reportsBy("probe")];
  const answer = course.thought?.text;

  const written = paragraphs(
    ...reports,
    answer && !reports.includes(answer) && answer,
    course.probe?.report,
    course.work?.report,
    describeVerifier(course),
  );

  const isMentioned = (text: string): boolean =>
    written.includes(text) || written.includes(inlineText(text));

  const unlisted = findings
    .filter(({ state, title }) => state === "open" && !isMentioned(title))
    .sort(worstFirst)
    .slice(0, MAX_LISTED_FINDINGS)
    .map(({ severity, title }) => `**${severity}** ${inlineText(title)}`);

  const unread = blindSpotsOf(run).map(describeFailedLook).map(inlineText);

  return paragraphs(
    written,
    section("Open findings", unlisted),
    section("Unable to check", unread),
    course.skipped === "no_model" && NO_MODEL_HINT,
  );
}

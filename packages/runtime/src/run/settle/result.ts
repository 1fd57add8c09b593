import { HOW_TO_ADD_A_MODEL } from "../../project/models.js";
import { type TrackedFinding, worstFirst } from "../../records/findings/finding.js";
import { bulletList, codeBlock, inlineText } from "../../util/markdown.js";
import { paragraphs } from "../../util/text.js";
import type { ActiveRun } from "../active-run.js";
import { describeFailedLook, type RunResults } from "../results.js";
import { blindSpotsOf } from "./blindness.js";

const MAX_LISTED_FINDINGS = 50;

const NO_MODEL_HINT = `No model is named, so only the probe ran. To have one investigate, ${HOW_TO_ADD_A_MODEL}`;

function section(heading: string, items: readonly string[]): string | undefined {
  return items.length > 0 ? paragraphs(`## ${heading}`, bulletList(items)) : undefined;
}

function describeVerifier({ before, probe, thought, work }: RunResults): string | undefined {
  if (!before || before.error || probe || thought || work) {
    return undefined;
  }

  return paragraphs(
    `The verify command ${before.passed ? "passes" : "fails"}.`,
    before.output && codeBlock(before.output),
  );
}

/** The run's report: what its authors wrote, then whatever of importance they left out. */
export function resultOf(run: ActiveRun, findings: readonly TrackedFinding[]): string {
  const { results } = run;
  const reports = [...results.reportsBy("model"), ...results.reportsBy("probe")];
  const answer = results.thought?.text;

  const written = paragraphs(
    ...reports,
    answer && !reports.includes(answer) && answer,
    results.probe?.report,
    results.work?.report,
    describeVerifier(results),
  );

  const isMentioned = (text: string): boolean =>
    written.includes(text) || written.includes(inlineText(text));

  const unlisted = findings
    .filter(({ state, title }) => state === "open" && !isMentioned(title))
    .sort(worstFirst)
    .slice(0, MAX_LISTED_FINDINGS)
    .map(({ severity, title }) => `**${severity}** ${inlineText(title)}`);

  // A built-in probe's report lists what it could not check.
  const isListed = (source: string): boolean =>
    results.probe?.report.includes(`- \`${source}\`: `) === true &&
    results.probe.failedSources.includes(source);

  const unread = blindSpotsOf(run)
    .filter(({ source }) => !isListed(source))
    .map(describeFailedLook)
    .map(inlineText);

  return paragraphs(
    written,
    section("Open findings", unlisted),
    section("Unable to check", unread),
    results.skipped === "no_model" && NO_MODEL_HINT,
  );
}

import { codeBlock, inlineText } from "../../util/markdown.js";
import { paragraphs, shorten } from "../../util/text.js";
import { type TrackedFinding, worstFirst } from "./finding.js";

const MAX_DESCRIBED = 20;
const MAX_WITH_EVIDENCE = 3;
const MAX_EVIDENCE_CHARS = 500;

function describeFinding({ severity, title, detail }: TrackedFinding, position: number): string {
  const evidence =
    position < MAX_WITH_EVIDENCE && detail && codeBlock(shorten(detail, MAX_EVIDENCE_CHARS));

  return paragraphs(`${severity === "major" ? "🔴" : "🟡"} ${inlineText(title)}`, evidence);
}

/** Markdown for findings that make no incident: the worst first, with their evidence. */
export function describeFindings(findings: readonly TrackedFinding[]): string {
  const described = findings.toSorted(worstFirst).slice(0, MAX_DESCRIBED).map(describeFinding);
  const leftOut = findings.length - described.length;

  return paragraphs(...described, leftOut > 0 && `And ${leftOut} more.`);
}

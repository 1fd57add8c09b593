import { codeBlock, inlineText } from "../../util/markdown.js";
import { paragraphs, shorten } from "../../util/text.js";
import { type FindingChange, isFresh, worstFirst } from "./finding.js";

const MAX_DESCRIBED_CHANGES = 20;
const MAX_CHANGES_WITH_EVIDENCE = 3;
const MAX_EVIDENCE_CHARS = 500;

const CHANGE_WORDS: Record<FindingChange["kind"], string> = {
  opened: "Opened",
  reopened: "Reopened",
  worsened: "Worsened",
  reminded: "Still open",
  resolved: "Resolved",
};

function describeChange(change: FindingChange, withEvidence: boolean): string {
  const { kind, finding, reason } = change;

  if (kind === "resolved") {
    return `✅ **Resolved:** ${inlineText(reason ? `${finding.title} (${reason})` : finding.title)}`;
  }

  const icon = finding.severity === "major" ? "🔴" : "🟡";
  const evidence =
    withEvidence && finding.detail && codeBlock(shorten(finding.detail, MAX_EVIDENCE_CHARS));

  return paragraphs(`${icon} **${CHANGE_WORDS[kind]}:** ${inlineText(finding.title)}`, evidence);
}

/** Markdown: what is new comes first, the worst of it with its evidence. */
export function describeChanges(changes: readonly FindingChange[]): string {
  const ordered = changes.toSorted(
    (left, right) =>
      Number(isFresh(right)) - Number(isFresh(left)) || worstFirst(left.finding, right.finding),
  );

  const described = ordered
    .slice(0, MAX_DESCRIBED_CHANGES)
    .map((change, position) =>
      describeChange(change, isFresh(change) && position < MAX_CHANGES_WITH_EVIDENCE),
    );

  const leftOut = changes.length - described.length;

  return paragraphs(...described, leftOut > 0 && `And ${leftOut} more: see \`watchd findings\`.`);
}

export function isAlarming(changes: readonly FindingChange[]): boolean {
  return changes.some((change) => isFresh(change) && change.finding.severity === "major");
}

import type { Gap } from "./check.js";
import type { FinishedLook } from "./run-checks.js";
import type { Sighting } from "./sighting.js";
import { quoted } from "./text.js";

const MAX_FINDINGS_SHOWN = 20;
const MAX_GAPS_SHOWN = 20;

function describeSighting({ severity, title, detail }: Sighting): string {
  const evidence = detail?.split("\n", 1)[0];

  return `**${severity}** ${quoted(title)}${evidence ? `: ${quoted(evidence)}` : ""}`;
}

/** A remedy may hold a statement to paste, such as `GRANT … ON *.*`. Only its code spans are markdown. */
function escaped(remedy: string): string {
  return remedy.replace(/(`[^`]*`)|[*<[\\~]/g, (sign, code) => code ?? `\\${sign}`);
}

function describeGap({ subject, reason, remedy }: Gap): string {
  return `${quoted(subject)}: ${quoted(reason)}${remedy ? `. ${escaped(remedy)}` : ""}`;
}

function section(heading: string, items: readonly string[], maxItems = items.length): string[] {
  const more = items.length > maxItems ? [`and ${items.length - maxItems} more`] : [];
  const lines = [...items.slice(0, maxItems), ...more].map((item) => `- ${item}`);

  return lines.length > 0 ? [`## ${heading}\n\n${lines.join("\n")}`] : [];
}

/** What a run found, looked at and could not check, as markdown. */
export function describeLooks(looks: readonly FinishedLook[]): string {
  const sightings = looks
    .flatMap((look) => look.sightings)
    .sort((left, right) => Number(right.severity === "major") - Number(left.severity === "major"));
  const summaries = looks.flatMap(({ summary }) => summary ?? []);
  const gaps = looks.flatMap((look) => look.gaps);

  return [
    ...section("Findings", [...new Set(sightings.map(describeSighting))], MAX_FINDINGS_SHOWN),
    ...section("Looked at", summaries),
    ...section("Not checked", [...new Set(gaps.map(describeGap))], MAX_GAPS_SHOWN),
  ].join("\n\n");
}

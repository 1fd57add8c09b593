import { plural } from "../../util/text.js";

const MAX_SHOWN_SPELLS = 8;

export interface PastLook {
  at: number;
  /** The titles of what it raised. */
  titles: string[];
  hasFailed: boolean;
}

/** An unbroken run of looks that raised something. */
interface Spell {
  from: number;
  until: number;
  title: string;
}

function spellsOf(looks: readonly PastLook[]): Spell[] {
  const spells: Spell[] = [];
  let current: Spell | undefined;

  for (const { at, titles } of looks) {
    const [title] = titles;

    if (title === undefined) {
      current = undefined;
    } else if (current) {
      current.until = at;
    } else {
      current = { from: at, until: at, title };
      spells.push(current);
    }
  }

  return spells;
}

export function describeReplay(
  looks: readonly PastLook[],
  { hasSkipped, timezone }: { hasSkipped: boolean; timezone: string },
): string {
  const [first] = looks;

  if (!first) {
    return "There is no history to replay yet.";
  }

  // Swedish writes a time as ISO 8601 does.
  const format = new Intl.DateTimeFormat("sv", {
    timeZone: timezone,
    dateStyle: "short",
    timeStyle: "short",
  });
  const spells = spellsOf(looks);
  const failures = looks.filter(({ hasFailed }) => hasFailed).length;
  const outcome =
    spells.length > 0 ? `have fired ${plural(spells.length, "time")}:` : "not have fired.";

  const lines = spells.slice(-MAX_SHOWN_SPELLS).map(({ from, until, title }) => {
    const span =
      until > from ? `${format.format(from)} to ${format.format(until)}` : format.format(from);

    return `  ${span}: ${title}`;
  });

  return [
    `Replayed in ${plural(looks.length, "look")} since ${format.format(first.at)}, it would ${outcome}`,
    spells.length > lines.length && `  (the last ${lines.length})`,
    ...lines,
    hasSkipped && "Some slots were skipped to save time, so a short spell may be missing.",
    failures > 0 && `It failed in ${plural(failures, "look")}, which prove nothing.`,
  ]
    .filter(Boolean)
    .join("\n");
}

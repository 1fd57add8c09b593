import type { Entry } from "../parse/entry-joiner.js";
import type { LineParser } from "../parse/line-parser.js";
import { partsOf, titleOf } from "./kind.js";
import { clip } from "./sample.js";
import type { Tally } from "./tally.js";
import { withoutTrailer } from "./template.js";

const MAX_PLACEHOLDERS = 8;
const MAX_VALUE_CHARS = 60;
const SHOWN_VALUES = 3;
const MIN_CLIMB = 3;

/** The entry's title with its own values. Its lines stand for a shape, so they are read again. */
function filledTitleOf(entry: Entry, parser: LineParser): string {
  const [first = "", second = ""] = entry.raw.split("\n", 2);
  const message = parser.parse(first).message || (entry.cause ? "" : parser.parse(second).message);
  const cause = entry.cause && parser.parse(entry.rawPoint);
  const saying = { level: entry.level, head: { ...entry.head, message }, cause };

  return titleOf(
    saying,
    partsOf(saying, (text) => withoutTrailer(text).replace(/\s+/g, " ").trim()),
  );
}

/** What stands between the fixed texts. Nothing, if the title does not fit them. */
function valuesBetween([opening = "", ...fixed]: string[], title: string): string[] {
  const values: string[] = [];
  let start = title.startsWith(opening) ? opening.length : -1;

  for (const text of fixed) {
    const end = text === "" ? title.length : title.indexOf(text, start + 1);

    if (start < 0 || end < 0) {
      return [];
    }

    values.push(clip(title.slice(start, end), MAX_VALUE_CHARS));
    start = end + text.length;
  }

  return values;
}

function climbs(values: string[]): boolean {
  const numbers = values.map((value) => Number(/^\d+(?:\.\d+)?(?=\D*$)/.exec(value)?.[0]));

  return numbers.every((number, index) => number >= (numbers[index - 1] ?? 0));
}

function summarize(values: string[]): string {
  const counts = new Map<string, number>();

  for (const value of values) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }

  if (counts.size >= MIN_CLIMB && climbs(values)) {
    return `${values[0]} rising to ${values.at(-1)}`;
  }

  const commonest = [...counts].sort((left, right) => right[1] - left[1]).map(([value]) => value);

  return [...commonest.slice(0, SHOWN_VALUES), ...(counts.size > SHOWN_VALUES ? ["…"] : [])].join(
    ", ",
  );
}

/** For each `<*>` of the template: its one value, its commonest, or the ends of a climb. */
export function valuesOf(tally: Tally, parser: LineParser): string[] | undefined {
  const fixed = tally.template.split("<*>");
  const entries = fixed.length > 1 ? new Set([tally.first, ...tally.examples, tally.last]) : [];
  const rows = [...entries]
    .sort((left, right) => left.lineNumber - right.lineNumber)
    .map((entry) => valuesBetween(fixed, filledTitleOf(entry, parser)))
    .filter((row) => row.length > 0);

  return rows[0]
    ?.slice(0, MAX_PLACEHOLDERS)
    .map((_, index) => summarize(rows.map((row) => row[index] ?? "")));
}

import type { Entry } from "../parse/entry-joiner.js";
import type { LineParser } from "../parse/line-parser.js";

const MAX_SAMPLE_CHARS = 400;
const MAX_POINT_CHARS = 160;

/** Also copies the text: a slice would keep all that it was cut from in memory. */
export function clip(text: string, maxChars: number): string {
  const clipped = text.length > maxChars ? `${text.slice(0, maxChars - 1)}…` : text;

  return Buffer.from(clipped).toString();
}

/** The start of the entry, and what it says or what caused it, however far down that is. */
export function sampleOf({ raw, rawPoint }: Entry, parser: LineParser): string {
  const text = parser.textOf(raw);
  const start = clip(text, MAX_SAMPLE_CHARS);
  const point = parser.parse(rawPoint).message;
  const opening = point.slice(0, MAX_POINT_CHARS / 4);

  if (text.length <= MAX_SAMPLE_CHARS || start.includes(opening)) {
    return start;
  }

  return `${clip(text, MAX_SAMPLE_CHARS - MAX_POINT_CHARS - 1)}\n${clip(point, MAX_POINT_CHARS)}`;
}

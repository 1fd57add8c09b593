import type { Entry } from "../parse/entry-joiner.js";
import { isLibraryFrame, listsInnermostLast } from "../parse/frames.js";
import type { LineParser } from "../parse/line-parser.js";
import { roleOf } from "../parse/roles.js";

/** The shares of a shortened trace that its first line and its cause may take. */
const HEAD_SHARE = 0.35;
const POINT_SHARE = 0.4;

export function clip(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars - 1).replace(/\p{Cs}$/u, "")}…` : text;
}

/** Each frame with the source lines under it. Any other line is a part by itself. */
function partsOf(lines: string[]): string[] {
  const parts: string[] = [];
  let isInFrame = false;

  for (const line of lines) {
    const role = roleOf(line);

    parts.push(isInFrame && role === "detail" ? `${parts.pop()}\n${line}` : line);
    isInFrame = role === "frame" || (isInFrame && role === "detail");
  }

  return parts;
}

function asManyAsFit(parts: string[], maxChars: number): string[] {
  const kept: string[] = [];
  let room = maxChars;

  for (const part of parts) {
    if (part.length >= room) {
      return kept.length === 0 && room > 1 ? [clip(part, room - 1)] : kept;
    }

    kept.push(part);
    room -= part.length + 1;
  }

  return kept;
}

/** The entry as written. A long trace keeps its start, the application's frames and its cause. */
export function sampleOf(entry: Entry, parser: LineParser, maxChars: number): string {
  const text = parser.textOf(entry.raw);

  if (text.length <= maxChars) {
    return text;
  }

  const [first = "", ...rest] = text.split("\n");
  const point = parser.parse(entry.rawPoint).message;
  const head = clip(first, rest.length > 0 ? Math.floor(maxChars * HEAD_SHARE) : maxChars);
  const isPointShown = head.includes(point.slice(0, 40)) || (rest.length > 0 && !entry.cause);
  const end = isPointShown ? [] : [clip(point, Math.floor(maxChars * POINT_SHARE))];
  const room = maxChars - (end[0]?.length ?? -1) - 1;

  const parts = partsOf(rest).filter((part) => !entry.cause || !part.includes(point));
  const own = parts.filter((part) => !isLibraryFrame(part));
  const middle = listsInnermostLast(text)
    ? asManyAsFit(own.reverse(), room - head.length).reverse()
    : asManyAsFit(own, room - head.length);

  return [clip(head, room), ...middle, ...end].join("\n");
}

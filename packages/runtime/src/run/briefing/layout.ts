import { sumOf } from "../../util/lists.js";
import { paragraphs, plural } from "../../util/text.js";
import { untrusted } from "../prompt/untrusted.js";

/** What a tokenizer seldom joins: part of a word, three digits, two signs, or any other character. */
const PIECE = /[A-Za-z]{1,7}|\d{1,3}|[!-/:-@[-`{-~]{1,2}|\s{2,}|[^ ]/gu;

/** The marks around a section, and a line that says what it left out. */
const FRAME_TOKENS = 30;

/** One part of a briefing. Only `items` may hold text from outside, and it is masked already. */
export interface Section {
  heading: string;
  /** Names the `<untrusted>` mark. */
  source: string;
  /** The most useful first. Each is shown whole or not at all. */
  items: readonly string[];
  /** What one item is, for saying how many were left out. Default: a line. */
  noun?: string;
  /** How to get the rest, as a sentence. */
  more?: string;
  /** Its share of the room, when that is short. Default: 1. */
  weight?: number;
}

/** No provider's own count, but close for logs and code in any script. */
function estimateTokens(text: string): number {
  return (text.match(PIECE)?.length ?? 0) + 1;
}

/** How many items of each section fit. The one with the least of its share always goes next. */
function countFitting(sections: readonly Section[], maxTokens: number): number[] {
  const shares = sections.map((section) => ({ section, count: 0, used: 0 }));
  let room = maxTokens - sumOf(sections, ({ heading }) => estimateTokens(heading) + FRAME_TOKENS);
  let growing = shares;

  while (growing.length > 0) {
    const next = growing.reduce((least, share) => (share.used < least.used ? share : least));
    const { items, weight = 1 } = next.section;
    const item = items[next.count];
    const cost = item === undefined ? Number.POSITIVE_INFINITY : estimateTokens(item);

    if (cost > room) {
      growing = growing.filter((share) => share !== next);
    } else {
      room -= cost;
      next.count += 1;
      next.used += cost / weight;
    }
  }

  return shares.map(({ count }) => count);
}

function render({ heading, source, items, noun = "line", more }: Section, count: number): string {
  const leftOut = items.length - count;

  return [
    heading,
    count > 0 && untrusted(source, items.slice(0, count).join("\n")),
    leftOut > 0 && `Left out: ${plural(leftOut, noun)}. ${more ?? ""}`.trim(),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Fits the sections into about `maxTokens`, marks them as untrusted, and says what did not fit. */
export function layOut(sections: readonly Section[], maxTokens: number): string {
  const filled = sections.filter(({ items }) => items.length > 0);
  const counts = countFitting(filled, maxTokens);

  return paragraphs(...filled.map((section, index) => render(section, counts[index] ?? 0)));
}

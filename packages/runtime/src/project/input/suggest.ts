import { distance } from "fastest-levenshtein";
import { shorten } from "../../util/text.js";

const MAX_QUOTED_CHARS = 60;
const MAX_TYPOS = 2;

/** The owner's text inside a message: short, on one line, with control characters escaped. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text, MAX_QUOTED_CHARS));
}

function fold(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, "");
}

/** The choice that the word is a likely slip for, if any. */
export function closest(word: string, choices: Iterable<string>): string | undefined {
  const typed = fold(shorten(word, MAX_QUOTED_CHARS));

  const [best] = [...choices]
    .map((choice) => ({ choice, typos: distance(typed, fold(choice)) }))
    .filter(({ typos }) => typos <= Math.min(MAX_TYPOS, typed.length / 2))
    .sort((a, b) => a.typos - b.typos);

  return best?.choice;
}

/** A sentence to append, with its leading space, or nothing. */
export function didYouMean(word: string, choices: Iterable<string>): string {
  const choice = closest(word, choices);

  return choice === undefined ? "" : ` Did you mean ${quote(choice)}?`;
}

/** From `start` up to, but not including, `end`. */
export type Span = readonly [start: number, end: number];

/** One way to recognise secrets. Each takes time in proportion to the text. */
export interface Rule {
  /** A ripgrep pattern that matches at least every line in which `find` sees a secret. */
  clue: string;
  find(text: string, found: Span[]): void;
}

/** Walks a global regex without the copy that `matchAll` makes, which is slow on short texts. */
export function eachMatch(
  pattern: RegExp,
  text: string,
  visit: (match: RegExpExecArray) => void,
): void {
  pattern.lastIndex = 0;

  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    visit(match);
  }
}

/** A rule whose secret is the group that ends the match, or else the whole match. */
export function patternRule(
  clue: string,
  pattern: RegExp,
  accepts: (secret: string) => boolean = () => true,
): Rule {
  return {
    clue,
    find(text, found) {
      eachMatch(pattern, text, (match) => {
        const secret = match[1] ?? match[0];

        if (accepts(secret)) {
          found.push([pattern.lastIndex - secret.length, pattern.lastIndex]);
        }
      });
    },
  };
}

/** Valid in JavaScript and in ripgrep. */
export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Runs a sticky regex at one place. */
export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;

  return pattern.exec(text);
}

import { isQuotedSecret } from "./assigned-values.js";
import { type Kind, kindOf, SECRET_WORDS } from "./names.js";
import { eachMatch, matchAt, type Rule, type Span } from "./rule.js";

const OPENING = new RegExp(String.raw`(?:${SECRET_WORDS})[\w-]{0,32}: [|>][+-]?\r?$`, "gim");

const MAX_LEAD_CHARS = 200;

/** A patch's sign and a list's dash count as indentation. */
const INDENT = /^[ \t+-]*/;
const NAME = /([\w.-]+): \S+\r?$/;
const NEXT_LINE = /\n([+-]?[ \t]*)(.*)\r?/y;

/** Finds the lines that open a block, which a search must show the mask beside the block's own. */
export const BLOCK_CLUE = ": [|>]";

export function opensBlock(line: string): boolean {
  return line.search(OPENING) !== -1;
}

/** Adds the secrets among the deeper lines after `start`, and gives where those end. */
function findInBlock(
  text: string,
  start: number,
  depth: number,
  kind: Kind,
  found: Span[],
): number {
  let end = start;

  for (let line = matchAt(NEXT_LINE, text, end); line; line = NEXT_LINE.exec(text)) {
    const { 1: indent = "", 2: value = "", index } = line;
    const from = index + 1 + indent.length;
    const isProse = index > start && value.includes(" ");

    if (value && indent.length <= depth) {
      break;
    }

    if (isQuotedSecret(isProse ? "hint" : kind, value)) {
      found.push([from, from + value.length]);
    }

    end = NEXT_LINE.lastIndex;
  }

  return end;
}

/** YAML's `password: |`, whose value is the deeper lines after it. */
export const BLOCK_RULE: Rule = {
  clue: BLOCK_CLUE,
  find(text, found) {
    eachMatch(OPENING, text, ({ index }) => {
      const end = OPENING.lastIndex;
      const lately = text.slice(Math.max(0, index - MAX_LEAD_CHARS), end);
      const line = lately.slice(lately.lastIndexOf("\n") + 1);
      const kind = kindOf(NAME.exec(line)?.[1] ?? "");

      if (kind) {
        OPENING.lastIndex = findInBlock(text, end, INDENT.exec(line)?.[0].length ?? 0, kind, found);
      }
    });
  },
};

import { isQuotedSecret } from "./assigned-values.js";
import { kindOf } from "./names.js";
import { eachMatch, matchAt, type Rule } from "./rule.js";

const NAME_ENDING = "password|passphrase|secret|token|key|credentials";
const OPENING = new RegExp(String.raw`(?:${NAME_ENDING}): [|>][+-]?\r?$`, "gim");

/** A patch's sign and a list's dash count as indentation. */
const NAME = /(?<=^([ +-]{0,200})(\w[\w.-]{0,63}): [|>][+-]?\r?)/my;
const NEXT_LINE = /\n([+-]? *)(.*)\r?/y;

/** Finds the lines that open a block, which a search must show the mask beside the block's own. */
export const BLOCK_CLUE = `(?i-u:${NAME_ENDING}): [|>]`;

export function opensBlock(line: string): boolean {
  return line.search(OPENING) !== -1;
}

/** YAML's `password: |`, whose value is the deeper lines after it. */
export const BLOCK_RULE: Rule = {
  clue: BLOCK_CLUE,
  find(text, found) {
    eachMatch(OPENING, text, () => {
      const end = text.indexOf("\n", OPENING.lastIndex);
      const { 1: indent = "", 2: name = "" } = matchAt(NAME, text, OPENING.lastIndex) ?? [];
      const kind = kindOf(name);
      let line = end === -1 ? null : matchAt(NEXT_LINE, text, end);

      while (kind && line) {
        const { 1: depth = "", 2: value = "", index } = line;
        const start = index + 1 + depth.length;

        if (value && depth.length <= indent.length) {
          break;
        }

        if (isQuotedSecret(kind, value)) {
          found.push([start, start + value.length]);
        }

        OPENING.lastIndex = NEXT_LINE.lastIndex;
        line = NEXT_LINE.exec(text);
      }
    });
  },
};

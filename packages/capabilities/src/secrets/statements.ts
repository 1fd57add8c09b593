import { isQuotedSecret } from "./assigned-values.js";
import { type Kind, kindOf } from "./names.js";
import { eachMatch, matchAt, patternRule, type Rule, type Span } from "./rule.js";
import { isOpaque, isPlaceholder } from "./values.js";

/** A plain `PASSWORD '…'` is a named value. */
const accounts = patternRule(
  "(?i-u:identified|password for)",
  /(?:identified (?:(?:with|via) \w{1,40} )?(?:by|as|using) (?:password ?\(?)?|password for \S{1,100} ?= ?(?:password\()?)\\?["']([^"'\r\n\\]{1,256})/gi,
  (value) => !isPlaceholder(value),
);

/** Oracle needs no quotes. */
const bareAccounts = patternRule(
  "(?i-u:identified by)",
  /user \S{1,100} identified by (?!password\b|random\b)([\w#]{3,256})/gi,
);

const COLUMNS = /\(([\w"`\\, ]{1,2000})\) ?values ?\(/gi;
/** A string, or what stands up to the next comma: Laravel prints its bindings with no quotes. */
const VALUE =
  / ?(?:[EN]?'((?:[^'\r\n]|''){0,2000})'|((?:[^,()\r\n]|\([^()\r\n]{0,200}\)){0,2000}))(?:::\w+)?[,)]/dy;
const PARAMETER = /^(?:[$:@?%]\w{0,32}|default)$|\(/i;

const NEXT_ROW = /, ?\(/y;

/** Adds the secrets of the row that starts here. Gives where the next row starts, if one does. */
function findInRow(
  text: string,
  start: number,
  kinds: readonly (Kind | undefined)[],
  found: Span[],
): number | undefined {
  let position = start;

  for (const kind of kinds) {
    const match = matchAt(VALUE, text, position);
    const span = match?.indices?.[1] ?? match?.indices?.[2];

    if (!span) {
      return undefined;
    }

    if (kind && !PARAMETER.test(match?.[2] ?? "") && isQuotedSecret(kind, text.slice(...span))) {
      found.push(span);
    }

    position = VALUE.lastIndex;
  }

  return matchAt(NEXT_ROW, text, position) ? NEXT_ROW.lastIndex : undefined;
}

/** The values that an `INSERT` gives to the columns that hold secrets. */
const inserts: Rule = {
  clue: String.raw`\) ?(?i-u:values) ?\(`,
  find(text, found) {
    eachMatch(COLUMNS, text, ({ 1: columns = "" }) => {
      const kinds = columns.split(",").map((column) => kindOf(column.replace(/\W/g, "")));
      let row = kinds.some(Boolean) ? COLUMNS.lastIndex : undefined;

      while (row !== undefined) {
        COLUMNS.lastIndex = row;
        row = findInRow(text, row, kinds, found);
      }
    });
  },
};

/** MySQL names the index after the value. */
const duplicates = patternRule(
  "Duplicate entry",
  /Duplicate entry '([^'\r\n]{16,256})(?=' for key '[\w.]{0,100}(?:token|secret|api_key))/g,
  isOpaque,
);

export const STATEMENT_RULES: readonly Rule[] = [accounts, bareAccounts, inserts, duplicates];

import { isQuotedSecret } from "./assigned-values.js";
import { kindOf } from "./names.js";
import { eachMatch, matchAt, patternRule, type Rule } from "./rule.js";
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

/** The values that an `INSERT` gives to the columns that hold secrets, in its first row. */
const inserts: Rule = {
  clue: String.raw`\) ?(?i-u:values) ?\(`,
  find(text, found) {
    eachMatch(COLUMNS, text, ({ 1: columns = "" }) => {
      const kinds = columns.split(",").map((column) => kindOf(column.replace(/\W/g, "")));
      let position = COLUMNS.lastIndex;

      for (const kind of kinds.slice(0, kinds.findLastIndex(Boolean) + 1)) {
        const match = matchAt(VALUE, text, position);
        const span = match?.indices?.[1] ?? match?.indices?.[2];

        if (!span) {
          return;
        }

        const value = text.slice(...span);

        if (kind && !PARAMETER.test(match?.[2] ?? "") && isQuotedSecret(kind, value)) {
          found.push(span);
        }

        position = VALUE.lastIndex;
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

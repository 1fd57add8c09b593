import { withoutNumbers } from "../parse/numbers.js";
import { MONTH, WEEKDAY } from "../parse/timestamps.js";

// A template depends on its message alone, never on the messages around it. That is what keeps a
// group's key the same from run to run. While the rules work, "0" stands for a variable part.

const MAX_WORDS = 48;
export const MASKED = "[masked]";

const PERSON = "(?:user|username|account|customer|client|tenant|member|recipient|login)";
const NAMING_KEY = String.raw`(?:\w*(?:user|name|host|email|token|session|path|file|url|_id|-id)|${PERSON}|id|tag|key|slug|query|title)`;
const QUOTED = `"[^"]{0,200}"|'[^']{0,200}'`;
const NAME = String.raw`(?!(?:not|is|was|has|in|on|at|to|of|or|and|with|from|for|by)\b)[\p{L}\w][\p{L}\w.@-]*`;
const UNIT = "[kmgt]i?b|b|bytes?|[mnuµ]?s|secs?|seconds?|milliseconds?|mins?|minutes?|hours?|days?";
const DOMAIN = "com|net|org|edu|gov|info|biz|dev|app|local|internal|test|example|(?!id)[a-z]{2}";
const EXTENSION =
  "exe|dll|php|tsx|jsx|mjs|java|log|txt|csv|json|xml|ya?ml|html?|pdf|png|jpe?g|gif|zip|tmp|conf|sock|docx|xlsx";
const PATH_REST = String.raw`[^\s"'\x60,;()<>[\]{}]`;

function rule(source: string, flags = ""): RegExp {
  return new RegExp(source, `g${flags}`);
}

/** Details that frameworks append, which describe the request and not the fault. */
const TRAILER =
  /, client: \d|, referer: |\\nStack trace:|\] with root cause$|\((?:Connection: \w+, )?SQL: | \[\] \[\]$|(?<=\S) (?:(?:\[\] )?\{"|err(?:or)?=")|^err(?:or)?="(?!")/;
const ERROR_IN_CONTEXT =
  /(?:"(?:err|error|exception|reason)": ?|^ ?err(?:or)?=)"(?:\[object\] \(([\w\\]+)|((?:\\"|[^"])*))/;

/** Ruby prints the whole record that a call failed on. */
const RUBY_RECORD =
  /(#<[A-Z]\w*(?:::\w+)*)(?: \w+: |:0\w* @)(?:"(?:\\.|[^"\\])*"?|=>|#<[^<>]*>|[^>"])*>?/g;

type Rewrite = [pattern: RegExp, replacement: string];

/** Variable parts that have no digit to give them away. Each set is tried only if its clue is there. */
const VARIABLES: [clue: RegExp, ...rewrites: Rewrite[]][] = [
  // Cron's jobs differ only in the name of a script.
  [/CMD \(/, [/(?<=[ (])[\w./-]*\/([\w-]+)(?:\.\w+)?/g, "$1"]],
  [/[a-z] +0/, [rule(String.raw`\b(?:${WEEKDAY},? +)?(?:0 )?${MONTH} +0`), "0"]],
  [
    /[/\\]/,
    [rule(String.raw`\b[a-z]{2,12}://${PATH_REST}*|\b[A-Za-z]:\\${PATH_REST}*`), "0"],
    [
      rule(String.raw`(?<![\w./~-])(?:[~.]{0,2}/|[\w.-]+/(?=[\w.-]+[/.]\w))[\w.~%@-]${PATH_REST}*`),
      "0",
    ],
    [rule(String.raw`(?<=[A-Z] )/(?=[\s"?]|$)${PATH_REST}*`), "0"],
  ],
  [/@/, [rule(String.raw`(?<![\w.+-])[\w.+-]+@[\w.-]+`), "0"]],
  [
    /\.\w|localhost/,
    [rule(String.raw`(?<![\w.-])(?:[\w-]+\.)+(?:${DOMAIN}|${EXTENSION})(?![\w(-]|\.\w)`), "0"],
    [rule(String.raw`(?<![\w.-])(?:[\w-]+\.)+[a-z]+(?=:0)`), "0"],
    [rule(String.raw`\b(?:com|org|net)(?:\.[a-z_0]+)+(?!\.?\w)|\blocalhost\b`), "0"],
  ],
  [/:\w/, [rule(String.raw`\b[0a-f]{1,4}(?:::?[0a-f]{1,4}){2,}\b`, "i"), "0"]],
  [/=/, [rule(String.raw`\b(${NAMING_KEY}=)(?!root\b)(?:${QUOTED}|[^\s,;)\]}]+)`, "i"), "$10"]],
  [
    /[=:]/,
    [
      rule(String.raw`([a-z]Id=|\b(?:${PERSON}|id|ID|\w+_id): )[\w.-]+(?=$|[,;)\]}]| \w+[=:])`),
      "$10",
    ],
  ],
  [
    /["']/,
    [
      rule(
        String.raw`("(?:${NAMING_KEY}|\w+Id)": ?|\b(?:${PERSON}|entry|value|id) )(?:${QUOTED})`,
        "i",
      ),
      "$10",
    ],
  ],
  [
    new RegExp(`${PERSON} | from 0`, "i"),
    [rule(String.raw`\b((?:for|by|from|invalid|illegal|unknown) ${PERSON} +)${NAME}`, "iu"), "$10"],
    [
      rule(String.raw`\b(user )${NAME}(?= (?:from|logged|not found|does|is|was|has)\b)`, "iu"),
      "$10",
    ],
    [rule(String.raw`\b(for )${NAME}(?= from 0)`, "u"), "$10"],
  ],
  [/[=:]/, [/(?<=\)=\()[^)]*/g, "0"], [/(?<=[=:] {0,2})(?:true|false|null|nil|none)\b/gi, "0"]],
];

const WORD = /[\w$~%+À-ɏ]+(?:(?:-+|[./\\])[\w$~%+À-ɏ]+)*/g;
const CLASS_NAME =
  /(?<=[.\\])[A-Z][a-z]+[A-Z][A-Za-z]+$|(?<![A-Za-z\d])[A-Z][A-Za-z\d]*(?:Error|Exception)$/;
const QUANTITY = rule(String.raw`\b0 ?(?:${UNIT}|[AP]M|UTC|GMT|[A-Z][SD]T)\b`, "i");
const RUN_OF_VARIABLES = /(?<!\w)-?0(?:[ ,:;/#*|.-]+0)*\b/g;

/** Generated ids change case far more often than camelCase words do. */
function looksRandom(word: string): boolean {
  const last = word.slice(word.lastIndexOf("_") + 1);
  const capitalRuns = last.match(/(?<=[a-z])[A-Z]/g)?.length ?? 0;

  return last.length >= 8 && capitalRuns >= 2 && !/^[A-Za-z]?[a-z]{2}|[a-z]{4}/.test(last);
}

function generalizeWord(word: string): string {
  if (!/\d/.test(word)) {
    return looksRandom(word) ? "0" : word;
  }

  return CLASS_NAME.exec(word)?.[0] ?? "0";
}

export function withoutTrailer(message: string): string {
  const start = message.search(TRAILER);

  if (start < 0) {
    return message;
  }

  const [, className, error] = ERROR_IN_CONTEXT.exec(message.slice(start)) ?? [];
  const cause = (className ?? error)?.replace(/\\(["\\])/g, "$1");

  return [message.slice(0, start), cause].filter(Boolean).join(": ");
}

function essenceOf(text: string): string {
  return withoutTrailer(text).replace(RUBY_RECORD, "$1>");
}

/** The message with `<*>` for each variable part. `shorten` drops what does not tell its kind. */
export function templateOf(message: string, shorten = essenceOf): string {
  let text = shorten(withoutNumbers(message.replaceAll(MASKED, "0")));

  for (const [clue, ...rewrites] of VARIABLES) {
    for (const [pattern, replacement] of clue.test(text) ? rewrites : []) {
      text = text.replace(pattern, replacement);
    }
  }

  return (/\d|[a-z][A-Z]/.test(text) ? text.replace(WORD, generalizeWord) : text)
    .replace(QUANTITY, "0")
    .replace(/\s{2,}|[^\S ]/g, " ")
    .replace(RUN_OF_VARIABLES, "<*>")
    .trim();
}

/**
 * What two templates of one kind share: their fixed words. Punctuation is left out, since it comes
 * and goes with optional values, and so is a plural after a count.
 */
export function fixedWordsOf(template: string): string {
  const words = template.replace(/(<\*> [a-z]{2,})s\b/g, "$1").match(/[\p{L}\d_]+/gu) ?? [];

  return words.slice(0, MAX_WORDS).join(" ");
}

import { eachMatch, type Rule, type Span } from "./rule.js";
import { isPlaceholder, looksRandom } from "./values.js";

const NAME_END = "pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|salt|cookie";
const AFTER_NAME = String.raw`(?:\\?["'])?\]?[ \t]{0,32}`;
const SEPARATOR = "=>|:=|: ?(?:str|string) ?=|={1,3}|:";
const COLOUR_CODE = String.raw`\x1b\[[\d;]{1,12}m`;

/** `name = `, `"name": `, `'name' => `, `define('NAME', `, `<name>` and `--name `. */
const ASSIGNMENT = new RegExp(
  String.raw`(${NAME_END})(?:${AFTER_NAME}(${SEPARATOR})|["'],|>|(?<=--[\w-]{4,24}) )[ \t]{0,32}(?:${COLOUR_CODE})?`,
  "gi",
);

/** How much of a value is judged. A value that is a secret is masked to its end. */
const JUDGED_LENGTH = 200;
const NAME_CONTEXT_LENGTH = 64;

const QUOTED_VALUE = /(\\?["']|`)(.*?)(?<!\\)\1/y;
const BARE_VALUE = /[^\s"'`,;&<>\\]+/y;
const HEADER_VALUE = /[^\r\n"'\\]+/y;

const SECRET_WORD = /pass|pwd|secret|token|key|credential/i;
const SECRET_KEY_NAME =
  /(?:api|app|secret|private|access|auth|signing|encryption|master|licen[cs]e|account)[_.-]?key/i;

/** People choose passwords, so any text may be one. Tokens are long; a plain `key` is seldom secret. */
type Kind = "password" | "token" | "key";

interface Site {
  kind: Kind;
  /** What precedes the name on its line. */
  before: string;
  /** From the end of the name to the start of the value. */
  between: string;
}

function kindOf(name: string, ending: string): Kind {
  if (/^pass$|^pwd$/i.test(ending)) {
    return /[a-z]pass$|[A-Z]PASS$|^(?:OLD)?PWD$/.test(name) ? "key" : "password";
  }

  if (/^(?:pass|secret)/i.test(ending)) {
    return "password";
  }

  return /^key/i.test(ending) && !SECRET_KEY_NAME.test(name) ? "key" : "token";
}

function couldBeSecret(kind: Kind, value: string): boolean {
  if (kind === "key") {
    // A UUID under a plain `key` names something, as an idempotency key does.
    return looksRandom(value) && !/[-_].*[-_].*[-_]/.test(value);
  }

  if (kind === "token") {
    return value.length >= 8 && !/\s/.test(value) && (/\d/.test(value) || value.length >= 20);
  }

  return value.length >= 3;
}

/** Labels, messages, validation rules and the names of other things. */
function isAboutSecrets(value: string): boolean {
  return (
    (SECRET_WORD.test(value) &&
      /^[A-Za-z_ .:/'-]+$/.test(value) &&
      /^[A-Z_]+$|^\w+$| /.test(value)) ||
    /^(?:required|nullable|sometimes)\|/.test(value)
  );
}

function isQuotedSecret({ kind }: Site, value: string): boolean {
  // In `"password: " + input`, the quote after the name closes a string.
  const isBetweenStrings = /^(?:[\s),;\]}]|[+.] ?[$a-z_][\w.]* ?[+.]? ?$)/.test(value);

  return !isBetweenStrings && !isAboutSecrets(value) && couldBeSecret(kind, value);
}

/** Without quotes, a value may as well be code or the rest of a sentence. */
function isBareSecret({ kind, before, between }: Site, value: string, after: string): boolean {
  const isExpression =
    /^[[{(/=:]|^[$@!*]*[A-Za-z_][\w$]*(?:[([]|(?:\??\.|::|-$)(?:[A-Za-z_$]|$))|^\$[{(A-Za-z_]/.test(
      value,
    );

  if (isExpression || !couldBeSecret(kind, value)) {
    return false;
  }

  if (between === ">") {
    return after.startsWith("</");
  }

  const isName = /^[!*]?[A-Za-z_]+(?:\d{1,3}[A-Z_][A-Za-z_]{2,})?[)\]}.:!?]*$/.test(value);

  if (!isName) {
    return !/^(?:\d{1,3}|0x[\dA-Fa-f]{1,8})\W*$/.test(value);
  }

  const isAloneOnLine = /^\s*(?:- |export )?$/.test(before) && /^(?:\r|\n|$| +#)/.test(after);
  const isSetting = between === "=" || between === " " || isAloneOnLine;

  return isSetting && !isAboutSecrets(value.replace(/\W+$/, ""));
}

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;

  return pattern.exec(text);
}

function findValue(text: string, start: number, site: Site): Span | undefined {
  const quoted = matchAt(QUOTED_VALUE, text, start);

  if (quoted) {
    const { 1: quote = "", 2: value = "" } = quoted;
    const judged = value.slice(0, JUDGED_LENGTH);
    const isSecret = !isPlaceholder(judged) && isQuotedSecret(site, judged);

    return isSecret ? [start + quote.length, start + quote.length + value.length] : undefined;
  }

  // A quote that never closes belongs to a line that was cut short.
  const from = /["']/.test(text.charAt(start)) ? start + 1 : start;
  const window = text.slice(from, from + JUDGED_LENGTH);
  const value = matchAt(BARE_VALUE, window, 0)?.[0] ?? "";
  const isKeyword = isPlaceholder(value) || isPlaceholder(value.replace(/[)\]}.]+$/, ""));

  if (
    site.between.includes(",") ||
    isKeyword ||
    !isBareSecret(site, value, window.slice(value.length))
  ) {
    return undefined;
  }

  matchAt(BARE_VALUE, text, from);

  return [from, BARE_VALUE.lastIndex];
}

/** Rules out a ternary's `? "password" : "text"`, a path, a list of names and a closing tag. */
function isAssignment(name: string, { before, between }: Site): boolean {
  if (between.includes(",")) {
    return /\(\s*["']$/.test(before) && name === name.toUpperCase();
  }

  return between.startsWith(">") ? before.endsWith("<") : !/(?:\? ["']|\w\/)$/.test(before);
}

function findAssigned(text: string, match: RegExpExecArray): Span | undefined {
  const { 0: whole, 1: ending = "", index } = match;
  const start = index + whole.length;
  const context = text.slice(Math.max(0, index - NAME_CONTEXT_LENGTH), index);
  const line = context.slice(context.lastIndexOf("\n") + 1);
  let nameStart = line.length;

  while (/[\w.-]/.test(line.charAt(nameStart - 1))) {
    nameStart -= 1;
  }

  const name = line.slice(nameStart) + ending;
  const site = {
    kind: kindOf(name, ending),
    before: line.slice(0, nameStart),
    between: whole.slice(ending.length),
  };

  if (
    /^(?:set-)?cookie$/i.test(name) &&
    /^[\w.-]{1,64}=[^\s=]/.test(text.slice(start, start + 66))
  ) {
    matchAt(HEADER_VALUE, text, start);

    return [start, HEADER_VALUE.lastIndex];
  }

  return isAssignment(name, site) ? findValue(text, start, site) : undefined;
}

/** Values given to a name such as `password` or `api_key`, in code, settings and logs. */
export const ASSIGNMENT_RULE: Rule = {
  clue: String.raw`(?i-u:(?:${NAME_END})(?:(?:\\?["'])?\]?[ \t]*[=:]|["'],|>)|--[\w-]*(?:${NAME_END}) )`,
  find(text, found) {
    eachMatch(ASSIGNMENT, text, (match) => {
      const span = findAssigned(text, match);

      if (span) {
        found.push(span);
        ASSIGNMENT.lastIndex = span[1];
      }
    });
  },
};

import { literalsFrom } from "./literals.js";
import type { Kind } from "./names.js";
import { matchAt, type Span } from "./rule.js";
import { holdsOpaqueWord, holdsSign, isCredential, isOpaque, isPlaceholder } from "./values.js";

/** How much of a value is judged. A value that is a secret is masked to its end. */
const JUDGED_LENGTH = 200;

/** With the prefixes of Python's strings, and of PHP's dumps. */
const QUOTED_VALUE = /([bur]|s:\d{1,4}:|string\(\d{1,4}\) )?("""|'''|\\?["']|`)(.*?)(?<!\\)\2/y;
const BARE_VALUE = /[^\s"'`,;&<>\\]+/y;

/** A password may hold separators. Only another field's name shows that it has ended. */
const BARE_PASSWORD =
  /[^\s"'`,;&<>\\]*(?:[,;&](?!(?:amp;)?[\w.%[\]-]{1,32}(?::|=[^=\s])|[A-Z][\w ]{1,32}=[^=\s])(?=[^\s"'`])[^\s"'`,;&<>\\]*){0,64}/y;

/** What comes before a value in a list or a default: `[`, `(`, `${NAME:-`, an encoded quote. */
const BRACKETED_WORD = /(?:[[({]|\$\{[\w.]{1,64}:-?|%22)?([\w+/.~:-][\w+/.~:%|-]*=*)/y;

const SECRET_WORD = /pass|pwd|secret|token|key|credential/i;
/** What follows a colon in "could not refresh the token: …": an address, a time, or the next field. */
const CIRCUMSTANCE =
  /^(?:\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\W*$|\d{4}-\d\d-\d\d(?:T\d\d:|$)|[a-z_]{2,15}=\w{1,15}$)/;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-/i;

/** Where a value stands. */
export interface Site {
  kind: Kind;
  /** What precedes the name on its line. */
  before: string;
  /** From the end of the name to the start of the value. */
  between: string;
}

function couldBeSecret(kind: Kind, value: string): boolean {
  switch (kind) {
    case "password":
      return value.length >= 3;
    case "key":
      // A UUID under a plain `key` names something, as an idempotency key does.
      return /^[\w+/=%-]{20,}$/.test(value) && !UUID.test(value) && value.split("/").some(isOpaque);
    case "hint":
    case "authorization":
      return holdsOpaqueWord(value) || isCredential(value);
    default:
      return (
        holdsOpaqueWord(value) ||
        (value.length >= 8 && !/\s/.test(value) && (/\d/.test(value) || value.length >= 20))
      );
  }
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

export function isQuotedSecret(kind: Kind, whole: string): boolean {
  const value = whole.slice(0, JUDGED_LENGTH);

  // In `"password: " + input`, the quote after the name closes a string.
  const isBetweenStrings = /^(?:[\s),;\]}]|[+.] ?[$a-z_][\w.]* ?[+.]? ?$)/.test(value);

  return (
    !isPlaceholder(value) &&
    couldBeSecret(kind, value) &&
    (holdsOpaqueWord(value) || !(isBetweenStrings || isAboutSecrets(value)))
  );
}

/** Without quotes, a value may as well be code or the rest of a sentence. */
function isBareSecret({ kind, before, between }: Site, value: string, after: string): boolean {
  const isExpression =
    /^[[{(/=:]|^[$@!*]*[A-Za-z_][\w$]*(?:[([]|(?:\??\.|::|-$)(?:[A-Za-z_$]|$))|^\$[{(A-Za-z_]/.test(
      value,
    );
  const isKeyword = isPlaceholder(value) || isPlaceholder(value.replace(/[)\]}.]+$/, ""));

  if (
    isExpression ||
    isKeyword ||
    (between === ": " && CIRCUMSTANCE.test(value)) ||
    kind === "hint" ||
    between.includes(",") ||
    !couldBeSecret(kind, value)
  ) {
    return false;
  }

  if (between.endsWith(">") && !between.includes("=")) {
    return after.startsWith("</");
  }

  const isName = /^[!*]?[A-Za-z_]+(?:\d{1,3}[A-Z_][A-Za-z_]{2,})?[)\]}.:!?]*$/.test(value);

  if (!isName) {
    return !/^(?:\d{1,3}|0x[\dA-Fa-f]{1,8})\W*$/.test(value);
  }

  const isAloneOnLine =
    /^\s*(?:- |export |- name: )?$/.test(before) && /^(?:\r|\n|$| +#)/.test(after);
  const isSetting = between === "=" || between === " " || isAloneOnLine;

  return isSetting && !isAboutSecrets(value.replace(/\W+$/, ""));
}

/** No code or prose looks like this, though it may start as a variable does, or stand in ODBC's braces. */
function isPlainlySecret({ kind }: Site, value: string): boolean {
  const word = value.replace(/^\{(.*)\}$/, "$1");

  return (
    kind !== "key" &&
    /^[^.([{]*$/.test(word) &&
    (holdsSign(word) ? isCredential(word) : /^[${]/.test(value) && isOpaque(word))
  );
}

function findBare(text: string, start: number, site: Site): Span | undefined {
  // A quote that never closes belongs to a line that was cut short.
  const from = /["']/.test(text.charAt(start)) ? start + 1 : start;
  const window = text.slice(from, from + JUDGED_LENGTH);
  const value = matchAt(BARE_VALUE, window, 0)?.[0] ?? "";
  const whole = matchAt(BARE_PASSWORD, window, 0)?.[0] ?? "";
  const rest = site.kind === "password" ? whole.slice(value.length) : "";
  const judged = couldBeSecret(site.kind, value) ? value : value + rest;
  const isPlain = isPlainlySecret(site, whole);

  if (isPlain || isBareSecret(site, judged, window.slice(judged.length)) || isOpaque(rest)) {
    const pattern = isPlain || site.kind === "password" ? BARE_PASSWORD : BARE_VALUE;

    matchAt(pattern, text, from);

    return [from, pattern.lastIndex];
  }

  // What a machine made is no code, whatever it resembles.
  const { 0: opened = "", 1: word = "" } = matchAt(BRACKETED_WORD, window, 0) ?? [];
  const isCalled = /[([]/.test(window.charAt(opened.length));

  if (isCalled || !word.split(".").some(isOpaque) || !couldBeSecret(site.kind, word)) {
    return undefined;
  }

  matchAt(BRACKETED_WORD, text, from);

  return [from + opened.length - word.length, BRACKETED_WORD.lastIndex];
}

/** The secrets in what is given to a secret's name: a string, a bare word, or an expression's strings. */
export function findValues(text: string, start: number, site: Site): Span[] {
  const { kind } = site;
  const quoted = matchAt(QUOTED_VALUE, text, start);

  if (quoted) {
    const { 1: prefix = "", 2: quote = "", 3: value = "" } = quoted;
    const from = start + prefix.length + quote.length;

    return isQuotedSecret(kind, value) ? [[from, from + value.length]] : [];
  }

  const bare = findBare(text, start, site);

  if (bare || kind === "key") {
    return bare ? [bare] : [];
  }

  return literalsFrom(text, start)
    .filter(({ value, isFallback }) => isQuotedSecret(isFallback ? kind : "hint", value))
    .map(({ span }) => span);
}

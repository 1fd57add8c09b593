import { matchAt, type Span } from "./rule.js";
import { isOpaque, isPlaceholder, looksRandom } from "./values.js";

/** Loggers put a header's value in a list, in quotes, or in both. */
const OPENING = String.raw`(?:\[ ?)?(?:b?\\?["'])?`;

const COOKIES = new RegExp(
  String.raw`${OPENING}([\w.-]{1,64}=(?:[^\s=][^\r\n"'\\]*|"[^\r\n]*))`,
  "y",
);

const SCHEME = String.raw`[A-Za-z][\w-]{0,31} `;
const CREDENTIALS = new RegExp(String.raw`${OPENING}(?:${SCHEME})?([\w.~+/:|%-]{8,64}=*)`, "y");

/** Only the start of a value is judged. */
const REST = /[\w.~+/:|%=-]*/y;

/** `Digest user="a", response="b"`, `AWS4-HMAC-SHA256 Credential=a, Signature=b`, `t=1,v1=b`. */
const PARAMETERS = new RegExp(
  String.raw`${OPENING}(?:${SCHEME})?((?:\w{1,32}=(?:\\?"[^"\r\n]{0,512}"|[^\s,"'\\=&]{1,512})(?:, ?|&)?){1,16})`,
  "y",
);

function find(
  pattern: RegExp,
  text: string,
  start: number,
  accepts: (value: string) => boolean,
): Span | undefined {
  const value = matchAt(pattern, text, start)?.[1];

  const isCalled = text.charAt(pattern.lastIndex) === "(" && !looksRandom(value ?? "");

  if (!value || isCalled || !accepts(value)) {
    return undefined;
  }

  matchAt(REST, text, pattern.lastIndex);

  return [pattern.lastIndex - value.length, REST.lastIndex];
}

export function findCookies(text: string, start: number): Span | undefined {
  return find(COOKIES, text, start, () => true);
}

/** What follows the scheme, whichever it is, or the whole value if there is none. */
export function findCredentials(text: string, start: number): Span | undefined {
  const isToken = (value: string): boolean =>
    !isPlaceholder(value) &&
    (isOpaque(value) || /^[^.]*(?:[A-Za-z]\d|\d[A-Za-z]|=$)[^.]*$/.test(value));

  return (
    find(PARAMETERS, text, start, (value) => value.split(/[=,]/).some(isOpaque)) ??
    find(CREDENTIALS, text, start, isToken)
  );
}

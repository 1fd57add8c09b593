import { eachMatch, patternRule, type Rule } from "./rule.js";
import { isOpaque, isPlaceholder, isSurelyCredential } from "./values.js";

/** A password may hold `@` and `/`. Digits up to a slash are a port, as in `host:80/@me`. */
export const URL_PASSWORD =
  /:(?:\/\/|\\\/\\\/)[^\s:/"'`]{0,128}:(?!\d{1,5}\\?[/?,])([^\s/"'`]{1,256}(?=@)|[^\s@"'`]{1,128}(?=@))/g;

const passwords = patternRule(
  String.raw`:(?://|\\/\\/)[^:/]*:.*@`,
  URL_PASSWORD,
  (password) => !isPlaceholder(password),
);

/** A token in the place of the user, as Sentry and git hosts have it. */
const users = patternRule(
  "/[^/]{16,}@",
  /:\\?\/\\?\/([\w.~%+=-]{16,256})(?=(?::[\w-]{0,32})?@)/g,
  isOpaque,
);

/** With no scheme: Go's `user:password@tcp(host)`, Oracle's `user/password@host`. */
const BEFORE_HOST =
  /@(?:(?=(?:tcp6?|unix)?\()(?<=\w:([^\s:"'`]{3,128})@)|(?!sha\d)(?=[A-Za-z/]|\d+\.)(?<=(?:^|[\s"'=:])\w{1,32}[:/]([\w+=!#%-]{8,128})@))/g;

const schemelessPasswords: Rule = {
  clue: "[:/][^ ]+@",
  find(text, found) {
    eachMatch(BEFORE_HOST, text, ({ 1: certain, 2: possible = "", index }) => {
      if (certain ? !isPlaceholder(certain) : isSurelyCredential(possible)) {
        found.push([index - (certain ?? possible).length, index]);
      }
    });
  },
};

/** These names say too little anywhere but in a query. */
const QUERY_NAMES = "code|key|hash|sig|signature|ticket|otp|sid|session|appid";

const queryValues = patternRule(
  `(?:${QUERY_NAMES})(?:=|%)`,
  new RegExp(
    String.raw`(?:[?&]|&amp;|%3F|%26)(?:${QUERY_NAMES})(?:=|%3D)((?:[\w.~+/=-]|%(?!26)){16,})`,
    "g",
  ),
  (value) => isOpaque(value) || /^(?=.*[a-z][A-Z])[A-Za-z\d]{20,}$/.test(value),
);

/** A link that lets its holder in. Django puts the user's id before the token. */
const LINK_WORDS = String.raw`reset|password|verif|confirm|activat|invit|magic|unsubscribe|token|hook|hc-ping\.com`;

/** These name folders too: of source files, and under `/usr`. */
const FOLDER_WORDS = String.raw`/(?:login|sign-?in|auth|sessions?|share|key)\b`;
const IS_NO_FOLDER = String.raw`(?<!/(?:usr|local)/share)(?![\w/-]{0,200}\.(?:[cm]?[jt]sx?|py|rb|php|go|java)\b)`;

const pathTokens = patternRule(
  `(?:${LINK_WORDS}|${FOLDER_WORDS})[^/]*/`,
  new RegExp(
    String.raw`(?:${LINK_WORDS}|${FOLDER_WORDS}${IS_NO_FOLDER})[\w-]{0,24}/(?:[\w-]{1,15}/)?([\w=-]{16,256})(?![\w=-]|\.\w)`,
    "g",
  ),
  isOpaque,
);

export const URL_RULES: readonly Rule[] = [
  passwords,
  users,
  schemelessPasswords,
  queryValues,
  pathTokens,
];

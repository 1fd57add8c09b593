import { findValues, type Site } from "./assigned-values.js";
import { seeingThroughEscapes } from "./escapes.js";
import { findCookies, findCredentials } from "./headers.js";
import { type Kind, kindOf, SECRET_WORDS } from "./names.js";
import { eachMatch, patternRule, type Rule, type Span } from "./rule.js";
import { isOpaque } from "./values.js";

const NAME_CONTEXT_LENGTH = 64;

const QUOTE = String.raw`(?:\\?["'])`;
const COLOUR_CODE = String.raw`\x1b\[[\d;]{1,12}m`;

/** What can stand between a name and its value. */
const LINKS = [
  // `name: NAME, value: `, also on two lines, and `key="NAME" value=`
  String.raw`${QUOTE}?,?\s{0,40}${QUOTE}?(?:value|args|default)${QUOTE}? ?(?:=>|[:=])`,
  // `<name>NAME</name><value>`
  String.raw`</\w{1,16}>\s{0,40}<value>`,
  // Terraform's `variable "name" { default = `, and `--name` before the next item of a YAML list
  String.raw`" \{[^{}]{0,200}?default {0,16}=|(?<=--[\w-]{1,40})\r?\n {0,40}- (?!-)`,
  // `name = `, `"name": `, `[name] => `, `(name)=`, and the same inside a URL
  String.raw`(?:${QUOTE}|%22)?[\])\x60]?[ \t]{0,32}(?:=>|-> |:=|:? ?&?(?:str|string) ?=|: &\w{1,32} |(?:\|\||\?\??)=|={1,3}|:-?|%(?:25)?3[AD])`,
  // `("name", `, `("name") { `, `{:name, "`, `<name>` and `setName(`
  `${QUOTE}(?:[,;]|\\) \\{| (?=${QUOTE}))|,(?= ${QUOTE})|"?>|(?=\\()`,
  // `--name value` and `NAME value`, or a sentence: `token is value`
  String.raw`(?: (?:is|was|to|provided|given|used):?)?[ \t](?=\S)`,
];

const NAMED_VALUE = new RegExp(
  String.raw`((?:${SECRET_WORDS})[\w-]{0,32})(?![\w-])(?:${LINKS.join("|")})[ \t]{0,32}(?:${COLOUR_CODE})?`,
  "gi",
);

const HEADERS: Partial<Record<Kind, typeof findCookies>> = {
  cookie: findCookies,
  authorization: findCredentials,
};

/** How much a name says in this place. Where it may be a mere word, it is only a hint. */
function kindAt(
  name: string,
  kind: Kind,
  { before, between }: Site,
  next: string,
): Kind | undefined {
  const hint = kind === "key" && !/(?:api|secret|access) $/i.test(before) ? undefined : "hint";

  if (between === "" || between === ", ") {
    return hint;
  }

  if (/^\\?["'][,; ] ?$/.test(between)) {
    const isSetting = /\(\s*["']$/.test(before) && name === name.toUpperCase();

    return isSetting || between.includes(";") || name.startsWith("--") ? kind : hint;
  }

  if (/^"?>/.test(between)) {
    return /<$|="$/.test(before) ? kind : undefined;
  }

  if (/^[\sa-z]+:? *$/.test(between) && !/value|args|default/.test(between)) {
    const isSetting =
      /^--|^-\w+pass$|^(?:requirepass|masterauth)$/.test(name) ||
      (/^password$/i.test(name) && next === "'") ||
      /^\s*(?:ENV|SetEnv|fastcgi_param) +$/.test(before);

    return isSetting ? kind : hint;
  }

  // Rules out a ternary's `? "password" : "text"`, and a path.
  return /(?:\? ["']|\w\/)$/.test(before) ? hint : kind;
}

function findAssigned(text: string, match: RegExpExecArray): Span[] {
  const { 0: whole, 1: ending = "", index } = match;
  const start = index + whole.length;
  const context = text.slice(Math.max(0, index - NAME_CONTEXT_LENGTH), index);
  const line = context.slice(context.lastIndexOf("\n") + 1);
  let nameStart = line.length;

  while (/[\w.-]/.test(line.charAt(nameStart - 1))) {
    nameStart -= 1;
  }

  const before = line.slice(0, nameStart);
  // In a URL, a name may follow an encoded sign.
  const name = line.slice(nameStart + (before.endsWith("%") ? 2 : 0)) + ending;
  const named = kindOf(name);

  if (!named) {
    return [];
  }

  const site = { kind: named, before, between: whole.slice(ending.length) };
  const isInSentence = site.between.trim() === "" && !/["']/.test(text.charAt(start));
  const header = !isInSentence && HEADERS[named]?.(text, start);

  if (header) {
    return [header];
  }

  const kind = kindAt(name, named, site, text.charAt(start));

  return kind ? findValues(text, start, { ...site, kind }) : [];
}

/** Values given to a name such as `password` or `api_key`, in code, settings and logs. */
const namedValues: Rule = {
  clue: `(?i-u:${SECRET_WORDS})`,
  find(text, found) {
    eachMatch(NAMED_VALUE, text, (match) => {
      const spans = findAssigned(text, match);

      found.push(...spans);

      if (spans.length === 1 && spans[0]) {
        NAMED_VALUE.lastIndex = Math.max(NAMED_VALUE.lastIndex, spans[0][1]);
      }
    });
  },
};

/** A search shows this line of a manifest without the one above it, which holds the name. */
const loneValues = patternRule(
  "value: ",
  /value: (?<=^[+ -]? {2,40}value: )["']?([\w+/=-]{20,})(?=["']?\r?$)/gm,
  (value) => value.split("/").some(isOpaque),
);

export const ASSIGNMENT_RULES: readonly Rule[] = [seeingThroughEscapes(namedValues), loneValues];

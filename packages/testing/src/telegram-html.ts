import { demand } from "./fake-service.js";

export interface Entity {
  /** The tag, by its short name: `b`, `a`, `pre` and so on. */
  tag: string;
  /** In UTF-16 units of the visible text. */
  offset: number;
  text: string;
  href?: string;
  language?: string;
}

const SYNONYMS: Record<string, string> = { strong: "b", em: "i", ins: "u", strike: "s", del: "s" };
const STYLES = ["b", "i", "u", "s", "tg-spoiler"];
const CODE = ["code", "pre"];
const NAMED_ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"' };

const ATTRIBUTES: Record<string, RegExp> = {
  a: /^ href="([^"]+)"$/,
  code: /^(?: class="language-([^"]+)")?$/,
  blockquote: /^(?: expandable)?$/,
};

function parsable(condition: unknown, reason: string): asserts condition {
  demand(condition, `Bad Request: can't parse entities: ${reason}`);
}

/** Parses Telegram's HTML, and refuses all that its documentation does not allow. */
export function parseTelegramHtml(html: string): { text: string; entities: Entity[] } {
  const entities: Entity[] = [];
  const open: Entity[] = [];
  let text = "";

  for (const [token, slash, name, attributes = ""] of html.matchAll(
    /<(\/?)([a-z-]+)([^<>]*)>|[^<]+|</g,
  )) {
    if (name === undefined) {
      text += decode(token);
      continue;
    }

    const tag = SYNONYMS[name] ?? name;

    if (!slash) {
      open.push(openEntity(tag, attributes, open, text.length));
      continue;
    }

    const entity = open.pop();
    const parent = open.at(-1);

    parsable(entity?.tag === tag, `Unmatched end tag "${name}"`);

    if (parent?.tag === "pre") {
      parent.language = entity.language;
    } else {
      entities.push({ ...entity, text: text.slice(entity.offset) });
    }
  }

  parsable(open.length === 0, `Can't find end tag corresponding to start tag "${open[0]?.tag}"`);

  return { text, entities };
}

function openEntity(tag: string, attributes: string, open: Entity[], offset: number): Entity {
  const match = (ATTRIBUTES[tag] ?? /^$/).exec(attributes);
  const isInside = (...tags: string[]) => open.some((entity) => tags.includes(entity.tag));
  const isLanguageTag = tag === "code" && open.at(-1)?.tag === "pre";

  parsable([...STYLES, ...CODE, "a", "blockquote"].includes(tag), `Unsupported start tag "${tag}"`);
  parsable(match, `Unsupported attributes of "${tag}"`);
  parsable(isLanguageTag || !isInside(...CODE), `"${tag}" inside code`);
  parsable(!CODE.includes(tag) || !isInside(...STYLES, "a"), "Code inside a style or a link");
  parsable(!["a", "blockquote"].includes(tag) || !isInside(tag), `Nested "${tag}"`);

  if (tag === "a") {
    return { tag, offset, text: "", href: decode(match[1] ?? "") };
  }

  parsable(isLanguageTag || !match[1], "A language outside pre");

  return { tag, offset, text: "", language: match[1] };
}

function decode(html: string): string {
  return html.replace(/&(?:(\w+)|#(\d+|x[\da-f]+));|[<>&]/gi, (token, name, number) => {
    const character = number ? String.fromCodePoint(Number(`0${number}`)) : NAMED_ENTITIES[name];

    parsable(character, `Unescaped "${token}"`);

    return character;
  });
}

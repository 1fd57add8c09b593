import type { MarkedToken, Token, Tokens } from "marked";
import { printable } from "../text.js";
import { inlineSpans } from "./inline.js";
import { lex } from "./lex.js";
import { joinSpans, mergeSpans, type Span, type Style } from "./span.js";
import { tableSpans } from "./table.js";

const BULLETS = ["•", "◦", "▪"];
const INDENT = "   ";
const LANGUAGE = /^[\w+#.-]{1,32}$/;

interface Place {
  style: Style;
  listDepth: number;
}

/** Markdown that is beyond the parser comes back as it was written, with `formatted` false. */
export function markdownToSpans(markdown: string): { spans: Span[]; formatted: boolean } {
  const source = markdown.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const tokens = lex(source);
  const spans = tokens ? blockSpans(tokens, { style: {}, listDepth: 0 }) : [{ text: source }];

  return {
    spans: mergeSpans(spans).map((span) => ({ ...span, text: printable(span.text) })),
    formatted: tokens !== undefined,
  };
}

function blockSpans(tokens: readonly Token[], place: Place): Span[] {
  const gap = place.listDepth > 0 ? "\n" : "\n\n";
  const blocks = (tokens as MarkedToken[]).filter((token) => token.type !== "space");

  return blocks.flatMap((token, index) => {
    const continuesLine = index === 0 || blocks[index - 1]?.type === "checkbox";
    const indent = token.type === "list" || token.type === "code" ? 0 : place.listDepth;
    const lead = continuesLine ? "" : gap + INDENT.repeat(indent);

    return [{ ...place.style, text: lead }, ...spansOf(token, place)];
  });
}

function spansOf(token: MarkedToken, place: Place): Span[] {
  const { style } = place;

  switch (token.type) {
    case "heading":
      return headingSpans(token, style);
    case "paragraph":
    case "text":
      return inlineSpans(token.tokens ?? [token], style);
    case "code":
      return codeSpans(token, style);
    case "blockquote":
      // No service nests quotes, so an inner one is only marked.
      return [
        { ...style, text: style.quote ? "» " : "" },
        ...blockSpans(token.tokens, { ...place, style: { ...style, quote: true } }),
      ];
    case "list":
      return listSpans(token, place);
    case "table":
      return tableSpans(token, style);
    case "hr":
      return [{ ...style, text: "──────────" }];
    default:
      return inlineSpans([token], style);
  }
}

function headingSpans({ depth, tokens }: Tokens.Heading, style: Style): Span[] {
  const heading = { ...style, bold: depth <= 3, italic: depth >= 3 };

  return [{ ...heading, text: depth === 1 ? "■ " : "" }, ...inlineSpans(tokens, heading)];
}

/** What follows the opening fence is kept as a first line, unless it names a language. */
function codeSpans({ lang, text }: Tokens.Code, style: Style): Span[] {
  if (!lang || (LANGUAGE.test(lang) && text !== "")) {
    return [{ ...style, code: "block", language: lang || undefined, text }];
  }

  return [{ ...style, code: "block", text: `${lang}\n${text}`.trimEnd() }];
}

function listSpans(list: Tokens.List, { style, listDepth }: Place): Span[] {
  const items = list.items.map((item, index) => {
    const marker = list.ordered
      ? `${Number(list.start) + index}.`
      : BULLETS[listDepth % BULLETS.length];

    return [
      { ...style, text: `${INDENT.repeat(listDepth)}${marker} ` },
      ...blockSpans(item.tokens, { style, listDepth: listDepth + 1 }),
    ];
  });

  return joinSpans(items, { ...style, text: "\n" });
}

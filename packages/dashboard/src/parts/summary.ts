import { loadMarkdownLexer } from "@watch/reporters";
import type { Run } from "@watch/runtime";
import { decodeHTMLStrict } from "entities/decode";
import type { MarkedToken, Token } from "marked";

const MAX_READ_CHARS = 2000;
const MAX_SUMMARY_CHARS = 200;

const lex = await loadMarkdownLexer();

function textOf(token: MarkedToken): string {
  switch (token.type) {
    case "list":
      return token.items.map(({ tokens }) => plainText(tokens)).join("\n");
    case "table":
      return token.header.map(({ tokens }) => plainText(tokens)).join(", ");
    case "code":
    case "codespan":
    case "escape":
      return token.text;
    case "br":
    case "hr":
      return "\n";
    default:
      return "tokens" in token && token.tokens
        ? plainText(token.tokens)
        : decodeHTMLStrict(token.raw);
  }
}

function plainText(tokens: readonly Token[]): string {
  return tokens
    .map((token) => (token.type === "list" ? "\n" : "") + textOf(token as MarkedToken))
    .join("");
}

/** The first thing that a report says. A heading only names what follows, so it is the last resort. */
function openingOf(markdown: string): string {
  const blocks = lex(markdown.slice(0, MAX_READ_CHARS)) ?? [];
  const texts = [...blocks.filter(({ type }) => type !== "heading"), ...blocks].map((block) =>
    plainText([block]),
  );

  return texts.find((text) => text.trim()) ?? "";
}

/** One line of plain text. */
export function summaryOf({ error, findings, failed_looks: [look], result }: Run): string {
  const failure = look && `Could not read ${look.source}: ${look.reason}`;
  const text = error ?? findings[0]?.title ?? failure ?? openingOf(result);

  return text.trim().slice(0, MAX_SUMMARY_CHARS).replace(/\n.*/s, "");
}

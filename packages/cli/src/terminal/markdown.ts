import type { MarkedToken, Token, Tokens } from "marked";
import { marked } from "./libraries.js";
import { visible } from "./safe-text.js";
import type { Screen } from "./screen.js";

/** Past this, a report is shown as it is: odd input can keep the parser busy for minutes. */
const MAX_PARSED_CHARS = 64_000;
const INDENT = 2;

function renderSpan(token: MarkedToken, screen: Screen): string {
  const { color } = screen;

  switch (token.type) {
    case "strong":
      return color.bold(renderSpans(token.tokens, screen));
    case "em":
      return color.italic(renderSpans(token.tokens, screen));
    case "codespan":
      return color.isColorSupported ? color.cyan(token.text) : token.raw;
    case "link":
    case "image": {
      const label = renderSpans(token.tokens, screen);

      // A label never hides where its link leads.
      return token.raw === token.text || label === token.href
        ? label
        : `${label} (${color.underline(visible(token.href))})`;
    }
    case "br":
      return "\n";
    case "text":
      // The parser decodes references such as `&#27;`, so this text is checked afresh.
      return token.tokens ? renderSpans(token.tokens, screen) : visible(token.text);
    case "escape":
      return token.text;
    default:
      return token.raw;
  }
}

function renderSpans(tokens: readonly Token[], screen: Screen): string {
  return tokens.map((token) => renderSpan(token as MarkedToken, screen)).join("");
}

function renderList(list: Tokens.List, screen: Screen, margin: number): string {
  const items = list.items.map((item, index) => {
    const bullet = list.ordered ? `${Number(list.start) + index}.` : "•";
    const marker = item.task ? `${bullet} [${item.checked ? "x" : " "}]` : bullet;
    const indent = marker.length + 1;
    const body = renderBlocks(item.tokens, screen, margin + indent).join("\n");

    return `${screen.color.dim(marker)} ${body.replaceAll("\n", `\n${" ".repeat(indent)}`)}`;
  });

  return items.join("\n");
}

function renderBlock(token: MarkedToken, screen: Screen, margin: number): string {
  const cellsOf = (row: Tokens.TableCell[]): string[] =>
    row.map((cell) => renderSpans(cell.tokens, screen));

  switch (token.type) {
    case "space":
    case "checkbox":
      return "";
    case "heading":
      return screen.wrap(screen.color.bold(renderSpans(token.tokens, screen)), "", margin);
    case "paragraph":
    case "text":
      return screen.wrap(renderSpans(token.tokens ?? [token], screen), "", margin);
    case "code":
      return screen.quote(token.text);
    case "blockquote":
      return screen.quote(renderBlocks(token.tokens, screen, margin + INDENT).join("\n\n"));
    case "list":
      return renderList(token, screen, margin);
    case "table":
      return screen.table({ head: cellsOf(token.header), rows: token.rows.map(cellsOf) });
    case "hr":
      return screen.color.dim("─".repeat(20));
    default:
      return token.raw.trimEnd();
  }
}

function renderBlocks(tokens: readonly Token[], screen: Screen, margin: number): string[] {
  return tokens.map((token) => renderBlock(token as MarkedToken, screen, margin)).filter(Boolean);
}

/** `margin` is the room that the caller needs to indent the result. */
export function renderMarkdown(source: string, screen: Screen, margin: number): string {
  if (source.length > MAX_PARSED_CHARS) {
    return source;
  }

  const { Lexer, Tokenizer } = marked();
  // A log line such as `[ERROR]: timeout` would vanish as the definition of a link.
  const tokenizer = Object.assign(new Tokenizer(), { def: () => undefined });

  try {
    const tokens = Lexer.lex(source, { gfm: true, tokenizer });

    return renderBlocks(tokens, screen, margin).join("\n\n");
  } catch {
    // Nested more deeply than the stack allows.
    return source;
  }
}

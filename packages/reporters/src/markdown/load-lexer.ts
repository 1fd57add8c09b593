import type { lex } from "./lex.js";

/** The lexer for untrusted markdown: raw HTML stays text, and a parse is bounded in depth and work. */
export async function loadMarkdownLexer(): Promise<typeof lex> {
  return (await import("./lex.js")).lex;
}

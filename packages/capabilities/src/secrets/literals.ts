import { eachMatch, type Span } from "./rule.js";

/** How far an expression is followed. */
const EXPRESSION_LENGTH = 320;
const EXPRESSION_PIECES = 24;

/** A string, a bracket, or what ends an expression: a separator, or a gap between two words. */
const PIECE =
  /(\\?["']|`)([^\r\n]*?)(?<!\\)\1|[()[\]{},;\n&]|(?<=[\w"'])(?<!\b(?:or|new|await)) +(?!or\b)(?=[\w"'])/g;

export interface Literal {
  value: string;
  span: Span;
  /** Whether it stands in for something absent, as in `given || "this"`. */
  isFallback: boolean;
}

/** The strings in the expression that starts here, however deep in its brackets. */
export function literalsFrom(text: string, start: number): Literal[] {
  const code = text.slice(start, start + EXPRESSION_LENGTH);
  const literals: Literal[] = [];
  let depth = 0;
  let pieces = 0;

  if (!/["'`]/.test(code)) {
    return literals;
  }

  eachMatch(PIECE, code, ({ 0: piece, 1: quote, 2: value = "", index }) => {
    pieces += 1;

    if (pieces > EXPRESSION_PIECES) {
      PIECE.lastIndex = code.length;
    } else if (quote) {
      const from = start + index + quote.length;
      const before = code.slice(Math.max(0, index - 12), index);

      literals.push({
        value,
        span: [from, from + value.length],
        isFallback: /(?:\|\||\?[?:]| or|default ?[=:]|\) ?\{) ?$/.test(before),
      });
    } else if ("([{".includes(piece)) {
      depth += 1;
    } else if (depth > 0) {
      depth -= ")]}".includes(piece) ? 1 : 0;
    } else if (piece !== "\n" || index > 1) {
      PIECE.lastIndex = code.length;
    }
  });

  return literals;
}

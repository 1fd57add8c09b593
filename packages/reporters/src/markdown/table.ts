import type { Tokens } from "marked";
import { inlineSpans } from "./inline.js";
import { joinSpans, type Span, type Style, textOf } from "./span.js";

/** What a phone shows in fixed width without wrapping. */
const MAX_GRID_COLUMNS = 44;
const MAX_LABEL_CHARS = 80;
const GUTTER = "  ";

type Row = Span[][];

/** A narrow table is an aligned grid. A wide one, or one with links, is a list of records. */
export function tableSpans(table: Tokens.Table, style: Style): Span[] {
  const cellsOf = (row: Tokens.TableCell[]) => row.map((cell) => inlineSpans(cell.tokens, style));
  const header = cellsOf(table.header);
  const rows = table.rows.map(cellsOf);

  if (hasSurplusCells(table) || header.some((cell) => textOf(cell).length > MAX_LABEL_CHARS)) {
    return [{ ...style, code: "block", text: table.raw.trimEnd() }];
  }

  const all = [header, ...rows];
  const widths = header.map((_, column) =>
    all.reduce((widest, row) => Math.max(widest, widthOf(textOf(row[column] ?? []))), 1),
  );
  const gridColumns = widths.reduce((sum, width) => sum + GUTTER.length + width);
  const hasLinks = all.flat(2).some((span) => span.href);

  if (gridColumns <= MAX_GRID_COLUMNS && !hasLinks) {
    return [{ ...style, code: "block", text: grid(all, widths, table.align) }];
  }

  return rows.length > 0
    ? records(header, rows, style)
    : joinSpans(header, { ...style, text: " · " });
}

/** The parser drops cells past the header's count, as after a pipe inside a command. */
function hasSurplusCells({ raw, header }: Tokens.Table): boolean {
  return raw.split("\n").some((line) => {
    const inner = line
      .replace(/\\./g, "x")
      .trim()
      .replace(/^\||\|$/g, "");

    return inner.split("|").length > header.length;
  });
}

function widthOf(text: string): number {
  const wide = /[\p{Emoji_Presentation}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

  return [...text.replace(/\p{M}/gu, "").replace(wide, "xx")].length;
}

function grid(all: Row[], widths: number[], align: Tokens.Table["align"]): string {
  const lines = all.map((row) =>
    widths.map((width, column) => {
      const text = textOf(row[column] ?? []);
      const padding = " ".repeat(width - widthOf(text));

      return align[column] === "right" ? padding + text : text + padding;
    }),
  );
  const rule = widths.map((width) => "─".repeat(width));

  return lines
    .toSpliced(1, 0, rule)
    .map((cells) => cells.join(GUTTER).trimEnd())
    .join("\n");
}

function records(header: Row, rows: Row[], style: Style): Span[] {
  const record = (row: Row) => {
    const fields = row.map((cell, column) => {
      const label = header[column] ?? [];
      const field = label.length > 0 ? [...label, { ...style, text: ": " }, ...cell] : cell;

      return column === 0 ? field.map((span) => ({ ...span, bold: true })) : field;
    });

    return [{ ...style, text: "• " }, ...joinSpans(fields, { ...style, text: "\n   " })];
  };

  return joinSpans(rows.map(record), { ...style, text: "\n" });
}

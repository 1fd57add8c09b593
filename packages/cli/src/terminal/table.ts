import stringWidth from "fast-string-width";
import type { Screen } from "./screen.js";

export interface Table {
  head: readonly string[];
  rows: readonly (readonly string[])[];
  /** Headings of the columns that hold numbers. */
  alignRight?: readonly string[];
  /** A line to go under each row, if any. */
  notes?: readonly (string | undefined)[];
}

const GAP = "  ";
const MIN_LAST_COLUMN_WIDTH = 16;

/** No cell is cut, since ids get copied. The last column wraps, under the row if room is short. */
export function renderTable({ head, rows, alignRight = [], notes }: Table, screen: Screen): string {
  const lines = [head.map((heading) => screen.color.dim(heading)), ...rows].map((cells) =>
    cells.map((cell) => cell.replace(/[\n\t]+/g, " ")),
  );

  const widths = head.map((_, column) =>
    lines.reduce((widest, cells) => Math.max(widest, stringWidth(cells[column] ?? "")), 0),
  );

  function pad(cell: string, column: number): string {
    const padding = " ".repeat((widths[column] ?? 0) - stringWidth(cell));

    return alignRight.includes(head[column] ?? "") ? padding + cell : cell + padding;
  }

  function layOut(cells: readonly string[]): string {
    const whole = cells.map(pad).join(GAP).trimEnd();

    if (stringWidth(whole) <= screen.width) {
      return whole;
    }

    const lead = cells.slice(0, -1).map(pad).join(GAP) + GAP;
    const last = cells.at(-1) ?? "";

    return screen.width - stringWidth(lead) >= MIN_LAST_COLUMN_WIDTH
      ? screen.wrap(last, lead)
      : `${lead.trimEnd()}\n${screen.wrap(last, GAP)}`;
  }

  return lines
    .flatMap((cells, index) => [layOut(cells), notes?.[index - 1] || []].flat())
    .join("\n");
}

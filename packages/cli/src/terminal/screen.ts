import stringWidth from "fast-string-width";
import picocolors from "picocolors";
import { truncate, wrapAnsi } from "./libraries.js";
import { renderMarkdown } from "./markdown.js";
import { renderTable, type Table } from "./table.js";

export type Colors = ReturnType<typeof picocolors.createColors>;

const MIN_WIDTH = 20;
const MAX_PROSE_WIDTH = 100;
const MAX_CLIPPED_WIDTH = 200;
const MAX_MEASURED_CHARS = 2000;

/** Keeps the line's indentation, which wrap-ansi would trim. */
function wrapLine(line: string, room: number): string {
  const words = line.trimStart();
  const indent = " ".repeat(Math.min(line.length - words.length, room / 2));

  return wrapAnsi(words, room - indent.length).replace(/^/gm, indent);
}

/** One output stream, and layout that fits it. In a pipe or a file nothing is wrapped. */
export class Screen {
  readonly isTerminal: boolean;
  readonly color: Colors;

  constructor(readonly stream: NodeJS.WriteStream) {
    this.isTerminal = Boolean(stream.isTTY) && process.env.TERM !== "dumb";
    this.color = picocolors.createColors(this.isTerminal && !process.env.NO_COLOR);
  }

  get width(): number {
    return this.isTerminal ? Math.max(MIN_WIDTH, this.stream.columns || 80) : Infinity;
  }

  /** Writes whole lines as they are. Text from outside must have been through `sanitize`. */
  write(text: string): void {
    if (text !== "") {
      this.stream.write(`${text}\n`);
    }
  }

  /** Wraps prose. `lead` starts the first line, and the others line up under its end. */
  wrap(text: string, lead = "", margin = 0): string {
    const indent = stringWidth(lead);
    const room = Math.max(MIN_WIDTH, Math.min(this.width, MAX_PROSE_WIDTH) - indent - margin);
    const wrapped = this.isTerminal ? text.replace(/.+/g, (line) => wrapLine(line, room)) : text;

    return lead + wrapped.replaceAll("\n", `\n${" ".repeat(indent)}`);
  }

  /** One line, cut to fit. */
  clip(text: string, maxWidth = MAX_CLIPPED_WIDTH): string {
    const width = Math.min(this.width, maxWidth);
    const line = text.slice(0, MAX_MEASURED_CHARS).replace(/[\n\t]\s*/g, " ");

    return stringWidth(line) <= width ? line : truncate(line, width);
  }

  /** Sets text off behind a bar, uncut, so that it cannot pass for our own words. */
  quote(text: string, indent = ""): string {
    return text
      .split("\n")
      .map((line) => `${indent}${this.color.dim("│")} ${line}`)
      .join("\n");
  }

  table(table: Table): string {
    return renderTable(table, this);
  }

  markdown(source: string, margin = 0): string {
    return renderMarkdown(source, this, margin);
  }
}

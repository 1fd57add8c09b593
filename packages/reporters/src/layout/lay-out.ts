import { markdownToSpans } from "../markdown/blocks.js";
import { type Span, textOf, withoutMentions } from "../markdown/span.js";
import type { Message } from "../reporter.js";
import { reveal } from "../reveal.js";
import {
  capInput,
  isBlank,
  printable,
  shortLine,
  truncationMarker,
  truncationNote,
} from "../text.js";
import type { Piece } from "./piece.js";
import { type Limit, splitSpans } from "./split.js";

const MAX_PIECES = 20;
const MAX_EXHIBIT_PIECES = 16;
const MAX_TITLE_CHARS = 200;
const MAX_EXHIBIT_TITLE_CHARS = 120;

/** Room for the gap under the title, a piece's number and a truncation marker. */
const FRAME = " ".repeat(64);

export interface Layout {
  pieces: Piece[];
  notes: string[];
}

/** Turns a message into at most 20 pieces, each within `limits`. There is always at least one. */
export function layOut(message: Message, limits: readonly Limit[]): Layout {
  // Without a title, markdown would write the first line and could pose as the exhibit.
  const title = lineOf(message.title, MAX_TITLE_CHARS) ?? (message.exhibit && "Report");
  const bodyLimits = reserve(limits, `${title ?? ""}${FRAME}`);

  const exhibit = message.exhibit
    ? layOutExhibit(message.exhibit, bodyLimits)
    : { pieces: [], notes: [] };
  const report = layOutMarkdown(message.markdown, bodyLimits, MAX_PIECES - exhibit.pieces.length);
  const pieces = [...report.pieces, ...exhibit.pieces];

  if (pieces.length === 0) {
    pieces.push({ body: [{ text: "(no text)" }], showsWholeExhibit: false });
  }

  return {
    pieces: pieces.map((piece) => ({ ...piece, title })),
    notes: [...report.notes, ...exhibit.notes],
  };
}

/** Lays out text in which nothing is markup. */
export function layOutText(text: string, limits: readonly Limit[]): Layout {
  const { pieces } = splitSpans([{ text: printable(capInput(text).text) }], limits, MAX_PIECES);

  return { pieces: toPieces(pieces), notes: [] };
}

function layOutMarkdown(markdown: string, limits: readonly Limit[], maxPieces: number): Layout {
  const input = capInput(markdown);
  const { spans, formatted } = markdownToSpans(input.text);
  const { pieces, rest } = splitSpans(spans, limits, maxPieces);
  const overflowBytes = Buffer.byteLength(textOf(rest));

  const notes = [
    input.cutBytes > 0 && truncationNote(input.cutBytes, "64 KB"),
    overflowBytes > 0 && truncationNote(overflowBytes, `${MAX_PIECES} messages`),
    !formatted &&
      "Note: the markdown was too intricate to format, so it was sent as written. Use less nesting and fewer marks.",
  ];

  return {
    pieces: toPieces(markTruncation(pieces, input.cutBytes + overflowBytes)),
    notes: notes.filter((note) => note !== false),
  };
}

function layOutExhibit(exhibit: NonNullable<Message["exhibit"]>, limits: readonly Limit[]): Layout {
  const title = lineOf(exhibit.title, MAX_EXHIBIT_TITLE_CHARS) ?? "Exhibit";
  const input = capInput(exhibit.text);
  const block: Span = { code: "block", text: reveal(input.text) };

  const { pieces, rest } = splitSpans([block], reserve(limits, title), MAX_EXHIBIT_PIECES);
  const cutBytes = input.cutBytes + Buffer.byteLength(textOf(rest));
  const isWhole = pieces.length === 1 && cutBytes === 0;

  return {
    pieces: markTruncation(pieces, cutBytes).map((body, index) => ({
      exhibitTitle: isWhole ? title : `${title} (part ${index + 1} of ${pieces.length})`,
      body: body.filter((span) => span.text !== ""),
      showsWholeExhibit: isWhole,
    })),
    notes: cutBytes > 0 ? [`Note: "${title}" was too long, so ${cutBytes} bytes were cut.`] : [],
  };
}

/** Services refuse a message with nothing to see. */
function toPieces(bodies: Span[][]): Piece[] {
  return bodies
    .filter((body) => !isBlank(textOf(body)))
    .map((body) => ({ body, showsWholeExhibit: false }));
}

function lineOf(text: string | undefined, maxChars: number): string | undefined {
  return text === undefined || isBlank(text) ? undefined : shortLine(text, maxChars);
}

/** Leaves room for a title, which is one styled run whatever it holds. */
function reserve(limits: readonly Limit[], title: string): Limit[] {
  const run: Span = { code: "inline", text: withoutMentions(title) };

  return limits.map((limit) => ({ ...limit, max: limit.max - limit.sizeOf(run) }));
}

function markTruncation(pieces: Span[][], cutBytes: number): Span[][] {
  if (cutBytes === 0) {
    return pieces;
  }

  const marker = { text: `\n${truncationMarker(cutBytes)}` };

  return [...pieces.slice(0, -1), [...(pieces.at(-1) ?? []), marker]];
}

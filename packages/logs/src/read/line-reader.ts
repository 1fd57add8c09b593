import { type LogFile, readContent } from "./log-file.js";

export const TAIL_BYTES = 256;

/** The rest of a longer line is skipped. */
const MAX_LINE_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;
const RETURN = 0x0d;
const NOTHING: Buffer = Buffer.alloc(0);

/** A stretch of a file's content, in bytes after decompression. */
export interface Span {
  start: number;
  /** Counted afresh when absent. */
  linesBefore?: number;
  end?: number;
  /** The rest of the line in which `start` lies is passed over. */
  startsMidLine?: boolean;
  /** Whether a last line with no line break is read, or left for its writer to finish. */
  takesUnfinishedLine: boolean;
}

export const WHOLE_FILE: Span = { start: 0, linesBefore: 0, takesUnfinishedLine: true };

function countLines(chunk: Buffer): number {
  let lines = 0;

  for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) {
    lines += 1;
  }

  return lines;
}

export async function countLinesBefore(file: LogFile, offset: number): Promise<number> {
  let lines = 0;

  for await (const chunk of readContent(file, 0, offset)) {
    lines += countLines(chunk);
  }

  return lines;
}

function lastBytes(before: Buffer, chunk: Buffer): Buffer {
  return Buffer.concat([before, chunk.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES);
}

/** A writer that keeps its position after a truncation leaves a hole of NULs before its line. */
function withoutLeadingNuls(chunk: Buffer): Buffer {
  const start = chunk[0] === 0 ? chunk.findIndex((byte) => byte !== 0) : 0;

  return start < 0 ? NOTHING : chunk.subarray(start);
}

/** Where no LF ends a line, a CR does. */
function withLineEnds(chunk: Buffer): Uint8Array {
  return chunk.includes(NEWLINE) || !chunk.includes(RETURN)
    ? chunk
    : chunk.map((byte) => (byte === RETURN ? NEWLINE : byte));
}

/** Whole lines, each with its line break, and where in the file they end. */
export interface Block {
  bytes: Buffer;
  endOffset: number;
  /** The bytes just before `endOffset`. */
  tail: Buffer;
}

export async function* readBlocks(file: LogFile, span: Span): AsyncGenerator<Block> {
  let offset = span.start;
  let recent = NOTHING;
  let unfinished = NOTHING;
  let isMidLine = span.startsMidLine ?? false;

  for await (const chunk of readContent(file, span.start, span.end)) {
    const text = withLineEnds(chunk);
    const linesEnd = text.lastIndexOf(NEWLINE) + 1;

    if (linesEnd > 0) {
      const lines = text.subarray(0, linesEnd);
      const wasCut = isMidLine || unfinished.length >= MAX_LINE_BYTES;
      const kept = wasCut ? lines.subarray(lines.indexOf(NEWLINE)) : lines;
      const bytes = Buffer.concat([unfinished, kept]);
      const tail = lastBytes(recent, chunk.subarray(0, linesEnd));

      yield { bytes, endOffset: offset + linesEnd, tail };
      unfinished = NOTHING;
      isMidLine = false;
    }

    if (!isMidLine && unfinished.length < MAX_LINE_BYTES) {
      unfinished = withoutLeadingNuls(Buffer.concat([unfinished, chunk.subarray(linesEnd)]));
    }

    offset += chunk.length;
    recent = lastBytes(recent, chunk);
  }

  if (unfinished.length > 0 && span.takesUnfinishedLine) {
    yield {
      bytes: Buffer.concat([unfinished, Buffer.of(NEWLINE)]),
      endOffset: offset,
      tail: recent,
    };
  }
}

import type { FileHandle } from "node:fs/promises";
import type { CallContext } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import { openRegularFile, type ScopedPath } from "../read-scope.js";

export const NEWLINE = 0x0a;

/** As in git: a file is binary if a sample of this size holds a NUL byte. */
export const SAMPLE_BYTES = 8000;

const SCAN_BYTES = 256 * 1024;

export interface OpenFile {
  path: string;
  handle: FileHandle;
  bytes: number;
}

/** Opens a file for `read`, closes it, and reports the look. */
export function withFile<Result>(
  located: ScopedPath,
  context: CallContext,
  read: (file: OpenFile) => Promise<Result>,
): Promise<Result> {
  return lookAt(located.path, context, async () => {
    const { handle, stats } = await openRegularFile(located);

    try {
      return await read({ path: located.path, handle, bytes: stats.size });
    } finally {
      await handle.close();
    }
  });
}

/** The range is clamped to the file's size at opening. */
export async function readBytes(file: OpenFile, start: number, end: number): Promise<Buffer> {
  const position = Math.max(0, start);
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(end, file.bytes) - position));
  const { bytesRead } = await file.handle.read({ buffer, position });

  return buffer.subarray(0, bytesRead);
}

/** Drops a byte order mark, and turns invalid bytes into U+FFFD. */
export function decode(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

export async function isBinary(file: OpenFile, sampleAt = 0): Promise<boolean> {
  return (await readBytes(file, sampleAt, sampleAt + SAMPLE_BYTES)).includes(0);
}

export async function requireText(file: OpenFile, sampleAt = 0): Promise<void> {
  if (await isBinary(file, sampleAt)) {
    const advice = file.path.endsWith(".gz")
      ? "Use logs for a gzipped log."
      : "Only file_size applies.";

    throw new CapabilityError("bad_argument", `${file.path} is binary, not UTF-8 text. ${advice}`);
  }
}

/** Passes up to `count` line breaks from the byte `from`, without keeping any text. */
export async function skipLines(
  file: OpenFile,
  from: number,
  count: number,
  signal: AbortSignal,
): Promise<{ position: number; skipped: number }> {
  let skipped = 0;

  if (count === 0) {
    return { position: from, skipped };
  }

  for (let start = from; start < file.bytes; start += SCAN_BYTES) {
    signal.throwIfAborted();

    const chunk = await readBytes(file, start, start + SCAN_BYTES);

    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, at + 1)) {
      skipped += 1;

      if (skipped === count) {
        return { position: start + at + 1, skipped };
      }
    }
  }

  return { position: file.bytes, skipped };
}

/** Each line keeps its line break. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** How many of the lines, from the first, fit in `maxBytes`. */
export function countFitting(lines: readonly string[], maxBytes: number): number {
  let bytes = 0;

  const firstOver = lines.findIndex((line) => {
    bytes += Buffer.byteLength(line);

    return bytes > maxBytes;
  });

  return firstOver === -1 ? lines.length : firstOver;
}

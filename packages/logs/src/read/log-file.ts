import { constants, type Stats } from "node:fs";
import { type FileHandle, open, stat } from "node:fs/promises";
import { pipeline } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { getSystemErrorMap } from "node:util";
import { createGunzip } from "node:zlib";
import type { LogPath } from "../file-access.js";
import { LogError } from "../log-error.js";

export const HEAD_BYTES = 1024;

/** Large reads are cheaper. Small chunks keep the event loop turning while they are parsed. */
const READ_BYTES = 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);
const ENCODING_BY_BOM: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };
const CLOCK_TICK_MS = 20;
const MAX_NOISE_SHARE = 0.3;

/** A log file as it was when inspected. */
export interface LogFile extends LogPath {
  inode: number;
  bytes: number;
  modifiedAt: number;
  /** Absent for a file changed so lately that another change could go unnoticed. */
  version: string | undefined;
  isGzip: boolean;
  /** Set for UTF-16, which is read as if it were UTF-8. */
  encoding: string | undefined;
  /** The start of its content, after decompression. */
  head: Buffer;
}

/** The path no longer leads to the content that was inspected. */
export class RotatedMeanwhile extends LogError {
  constructor(readonly path: string) {
    super("unreadable", `${path} was replaced while it was being read. Try again.`);
  }
}

export class NotText extends Error {}

export function isAbsent(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === "ENOENT";
}

/** A system error in plain words, without the absolute path that Node puts in its message. */
export function reasonOf(error: unknown): string {
  const { errno = 0, syscall, message } = error as NodeJS.ErrnoException;

  return (syscall && getSystemErrorMap().get(errno)?.[1]) || message;
}

/** Merely opening a pipe or a device has effects, so it looks first. Never hangs. */
async function openRegularFile(file: LogPath): Promise<{ handle: FileHandle; stats: Stats }> {
  if (!(await stat(file.realPath)).isFile()) {
    throw new Error("it is not a regular file");
  }

  const { O_RDONLY, O_NONBLOCK, O_NOFOLLOW } = constants;
  const handle = await open(file.realPath, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);

  return { handle, stats: await handle.stat() };
}

async function readHead(handle: FileHandle): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES, 0);

  return buffer.subarray(0, bytesRead);
}

/** Changes whenever the file does. */
export function versionOf({ ino, size, ctimeMs }: Stats): string {
  return `${ino} ${size} ${ctimeMs}`;
}

/** The content of an archive or of UTF-16 text, which can only be read from its start. */
async function* decoded(handle: FileHandle, encoding: string | undefined): AsyncGenerator<Buffer> {
  const stream = handle.createReadStream({ start: 0 });

  if (!encoding) {
    // Both streams end together, and the second carries the error of either.
    return yield* pipeline(stream, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  }

  const decoder = new TextDecoder(encoding);

  for await (const chunk of stream) {
    yield Buffer.from(decoder.decode(chunk, { stream: true }));
  }
}

async function readDecodedHead(handle: FileHandle, encoding: string | undefined): Promise<Buffer> {
  let head = Buffer.alloc(0);

  for await (const chunk of decoded(handle, encoding)) {
    head = Buffer.concat([head, chunk], Math.min(HEAD_BYTES, head.length + chunk.length));

    if (head.length === HEAD_BYTES) {
      break;
    }
  }

  return head;
}

/** Stray bytes, and the runs of NULs that a crash or a truncation leaves, are still text. */
function isBinary(head: Buffer): boolean {
  const text = head.toString().replace(/\0+/g, "\0");
  const noise = text.match(/[^\t\n\r\P{Cc}]|\uFFFD/gu)?.length ?? 0;

  return text.includes("\0") && noise > 1 && noise > text.length * MAX_NOISE_SHARE;
}

export async function inspectLogFile({ path, realPath }: LogPath): Promise<LogFile> {
  const { handle, stats } = await openRegularFile({ path, realPath });

  try {
    const start = await readHead(handle);
    const isGzip = start.subarray(0, GZIP_MAGIC.length).equals(GZIP_MAGIC);
    const encoding = ENCODING_BY_BOM[start.toString("hex", 0, 2)];
    const head =
      isGzip || encoding ? await readDecodedHead(handle, encoding) : start.subarray(0, stats.size);

    if (isBinary(head)) {
      throw new NotText(`${path} is neither text nor gzip.`);
    }

    const { ino: inode, size: bytes, mtimeMs: modifiedAt } = stats;
    const version = Date.now() - stats.ctimeMs > CLOCK_TICK_MS ? versionOf(stats) : undefined;

    return { path, realPath, inode, bytes, modifiedAt, version, isGzip, encoding, head };
  } finally {
    await handle.close();
  }
}

function isEncoded({ isGzip, encoding }: LogFile): boolean {
  return isGzip || encoding !== undefined;
}

/** The size of the content. An archive ends with it. */
export async function contentBytesOf(file: LogFile): Promise<number> {
  if (!file.isGzip) {
    return file.bytes;
  }

  const handle = await reopen(file);

  try {
    const { buffer } = await handle.read(Buffer.alloc(4), 0, 4, Math.max(0, file.bytes - 4));

    // One that is still being written ends with anything, and deflate shrinks by 1,032 at most.
    return Math.min(buffer.readUInt32LE(), file.bytes * 1032);
  } finally {
    await handle.close();
  }
}

async function reopen(file: LogFile): Promise<FileHandle> {
  const { handle, stats } = await openRegularFile(file).catch((error: unknown) => {
    throw isAbsent(error) ? new RotatedMeanwhile(file.path) : error;
  });

  try {
    const head = isEncoded(file) ? file.head : await readHead(handle);

    if (stats.ino !== file.inode || !head.subarray(0, file.head.length).equals(file.head)) {
      throw new RotatedMeanwhile(file.path);
    }

    return handle;
  } catch (error) {
    await handle.close();

    throw error;
  }
}

async function* readPlain(handle: FileHandle, start: number, end: number): AsyncGenerator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(READ_BYTES, end - start));

  for (let offset = start, bytesRead = -1; offset < end && bytesRead !== 0; offset += bytesRead) {
    ({ bytesRead } = await handle.read(buffer, 0, Math.min(buffer.length, end - offset), offset));

    for (let at = 0; at < bytesRead; at += CHUNK_BYTES) {
      yield buffer.subarray(at, Math.min(at + CHUNK_BYTES, bytesRead));
      await setImmediate();
    }
  }
}

/**
 * The content from `start` up to `end`, and never more than there was at inspection. Chunks share
 * memory, so whatever outlives its turn must be copied.
 */
export async function* readContent(
  file: LogFile,
  start: number,
  end = Number.POSITIVE_INFINITY,
): AsyncGenerator<Buffer> {
  const stop = isEncoded(file) ? end : Math.min(end, file.bytes);

  if (start >= stop) {
    return;
  }

  const handle = await reopen(file);

  try {
    if (!isEncoded(file)) {
      return yield* readPlain(handle, start, stop);
    }

    let offset = 0;

    for await (const chunk of decoded(handle, file.encoding)) {
      yield chunk.subarray(Math.max(0, start - offset), stop - offset);
      offset += chunk.length;

      if (offset >= stop) {
        return;
      }
    }
  } finally {
    await handle.close();
  }
}

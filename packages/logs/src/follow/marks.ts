import { createHash } from "node:crypto";
import { TAIL_BYTES } from "../read/line-reader.js";
import { type LogFile, RotatedMeanwhile, readContent } from "../read/log-file.js";
import type { Progress } from "../scan.js";
import type { Fingerprint, Mark } from "./cursor.js";
import { isLiveName, type LogPart, logNameOf } from "./rotation.js";

const HASH_CHARS = 16;

function fingerprintOf(content: Buffer): Fingerprint {
  const hash = createHash("sha256").update(content).digest("base64url").slice(0, HASH_CHARS);

  return { bytes: content.length, hash };
}

/** Empty for a file that cannot be read that far. Reading it will report why. */
async function contentBefore(file: LogFile, offset: number, bytes: number): Promise<Buffer> {
  try {
    let content = Buffer.alloc(0);

    for await (const chunk of readContent(file, Math.max(0, offset - bytes), offset)) {
      content = Buffer.concat([content, chunk]);
    }

    return content;
  } catch (error) {
    if (error instanceof RotatedMeanwhile) {
      throw error;
    }

    return Buffer.alloc(0);
  }
}

export function markAfter(part: LogPart, progress: Progress, start: Mark | undefined): Mark {
  const { offset, lines, tail, hasFailed } = progress;

  return {
    path: part.location,
    inode: part.inode,
    offset,
    lines,
    head: fingerprintOf(part.head.subarray(0, offset)),
    tail: !tail && start ? start.tail : fingerprintOf(tail ?? Buffer.alloc(0)),
    archiveBytes: part.isGzip && !hasFailed ? part.bytes : undefined,
    version: hasFailed ? undefined : part.version,
  };
}

/** Counts a file as seen without reading it. */
export async function markAtEnd(part: LogPart): Promise<Mark> {
  const offset = part.isGzip ? part.head.length : part.bytes;
  const tail = await contentBefore(part, offset, TAIL_BYTES);

  return markAfter(part, { offset, lines: undefined, tail, hasFailed: false }, undefined);
}

export function isFinishedArchive(file: LogFile, mark: Mark | undefined): boolean {
  return file.isGzip && mark?.archiveBytes === file.bytes;
}

function startsLike(file: LogFile, { head }: Mark): boolean {
  return fingerprintOf(file.head.subarray(0, head.bytes)).hash === head.hash;
}

/** Whether the file holds the content that the mark was made in. */
async function holds(file: LogFile, mark: Mark): Promise<boolean> {
  if (!startsLike(file, mark)) {
    return false;
  }

  return (
    isFinishedArchive(file, mark) ||
    fingerprintOf(await contentBefore(file, mark.offset, mark.tail.bytes)).hash === mark.tail.hash
  );
}

/** Rotation copies or compresses first and clears away later, so for a time there are twins. */
export async function isTwin(part: LogPart, siblings: readonly LogPart[]): Promise<boolean> {
  if (part.isGzip) {
    return siblings.some(
      ({ location, head }) => `${location}.gz` === part.location && head.equals(part.head),
    );
  }

  const live = siblings.find(({ location }) => isLiveName(location));

  return (
    live !== undefined && live !== part && part.bytes > 0 && holds(live, await markAtEnd(part))
  );
}

/** Whether the file is an earlier, shorter copy of content that has been seen. */
export function isEarlierCopy(part: LogPart, marks: readonly Mark[]): boolean {
  const covers = (mark: Mark): boolean =>
    mark.offset >= part.bytes && logNameOf(mark.path) === part.log && startsLike(part, mark);

  return !part.isGzip && !isLiveName(part.location) && marks.some(covers);
}

/** Finds each file's mark, wherever rotation has moved its content. No mark is given twice. */
export class MarkMatcher {
  readonly matches = new Map<LogPart, Mark>();
  readonly unclaimed: Set<Mark>;

  constructor(marks: readonly Mark[]) {
    this.unclaimed = new Set(marks);
  }

  /** Renamed or untouched files. */
  async byInode(parts: readonly LogPart[]): Promise<void> {
    await this.#claim(parts, (part, mark) => part.inode === mark.inode);
  }

  /** Copied or compressed files. Empty content is in every file, so it proves nothing. */
  async byContent(
    parts: readonly LogPart[],
    from: (part: LogPart, mark: Mark) => boolean,
  ): Promise<void> {
    await this.#claim(parts, (part, mark) => mark.offset > 0 && from(part, mark));
  }

  async #claim(
    parts: readonly LogPart[],
    isCandidate: (part: LogPart, mark: Mark) => boolean,
  ): Promise<void> {
    for (const part of parts.filter((candidate) => !this.matches.has(candidate))) {
      for (const mark of this.unclaimed) {
        if (isCandidate(part, mark) && (await holds(part, mark))) {
          this.matches.set(part, mark);
          this.unclaimed.delete(mark);
          break;
        }
      }
    }
  }
}

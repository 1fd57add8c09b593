import type { LogPath, Problem } from "./file-access.js";
import { Groups } from "./group/groups.js";
import { type Level, rankOf } from "./levels.js";
import { type Entry, EntryJoiner } from "./parse/entry-joiner.js";
import type { LineParser } from "./parse/line-parser.js";
import { countLinesBefore, readBlocks, type Span } from "./read/line-reader.js";
import {
  inspectLogFile,
  isAbsent,
  type LogFile,
  NotText,
  RotatedMeanwhile,
  reasonOf,
} from "./read/log-file.js";
import { entriesSince } from "./since.js";

/** How far a read got. */
export interface Progress {
  offset: number;
  lines: number | undefined;
  /** The bytes before `offset`. Absent when nothing was read. */
  tail?: Buffer;
  hasFailed: boolean;
}

/** Gathers what one call finds, file by file. */
export class Scan {
  readonly groups: Groups;
  readonly files: string[] = [];
  readonly gaps: Problem[] = [];
  readonly unreadable: (Problem & { isBinary?: boolean })[] = [];
  entries = 0;

  constructor(
    private readonly parser: LineParser,
    private readonly minimumLevel: Level,
    readonly signal: AbortSignal,
  ) {
    this.groups = new Groups(parser);
  }

  /** Gives nothing for a file that cannot be read, and records why. */
  async inspect(file: LogPath): Promise<LogFile | undefined> {
    try {
      return await inspectLogFile(file);
    } catch (error) {
      this.#fail(file.path, error);

      return undefined;
    }
  }

  /** Counts the entries in the span, leaving out those before `startTime`. */
  async read(file: LogFile, span: Span, startTime?: number): Promise<Progress> {
    const count = this.#counterFor(file.path);
    const window = startTime === undefined ? undefined : entriesSince(startTime, count);
    const joiner = new EntryJoiner(window?.add ?? count, span.start > 0);
    const progress: Progress = { offset: span.start, lines: span.linesBefore, hasFailed: false };

    try {
      for await (const { bytes, endOffset, tail } of readBlocks(file, span)) {
        this.signal.throwIfAborted();

        let lineNumber = progress.lines ?? (await countLinesBefore(file, span.start));

        this.parser.eachLine(bytes, (line, time, raw) => {
          lineNumber += 1;
          joiner.add(line, time, raw, lineNumber);
        });

        progress.lines = lineNumber;
        progress.offset = endOffset;
        progress.tail = tail;
      }

      this.files.push(file.path);
    } catch (error) {
      this.#fail(file.path, error);
      progress.hasFailed = true;
    }

    joiner.finish();
    window?.finish();

    return progress;
  }

  #counterFor(path: string): (entry: Entry) => void {
    const count = this.groups.counterFor(path);
    const minimumRank = rankOf(this.minimumLevel);

    return (entry) => {
      this.entries += 1;

      if (rankOf(entry.head.level) >= minimumRank) {
        count(entry);
      }
    };
  }

  #fail(path: string, cause: unknown): void {
    this.signal.throwIfAborted();

    if (cause instanceof RotatedMeanwhile || isAbsent(cause)) {
      throw new RotatedMeanwhile(path);
    }

    this.unreadable.push(
      cause instanceof NotText
        ? { path, reason: cause.message, isBinary: true }
        : { path, reason: `${path} could not be read: ${reasonOf(cause)}.` },
    );
  }
}

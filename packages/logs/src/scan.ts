import type { LogPath, Problem } from "./file-access.js";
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

export interface Unreadable extends Problem {
  /** It could be opened, and holds no text. */
  is_binary?: true;
}

/** How far a read got. */
export interface Progress {
  offset: number;
  lines: number | undefined;
  /** The bytes before `offset`. Absent when nothing was read. */
  tail?: Buffer;
  /** The first time that a line stated. */
  firstTime?: number;
  hasFailed: boolean;
}

/** Gives the function that takes each entry of one log, in order. */
export type EntryTaker = (path: string) => (entry: Entry) => void;

/** Turns the logs of one read into entries, and records which could not be read. */
export class Scan {
  readonly files: string[] = [];
  readonly gaps: Problem[] = [];
  readonly unreadable: Unreadable[] = [];

  constructor(
    readonly parser: LineParser,
    readonly takerFor: EntryTaker,
    readonly signal: AbortSignal,
  ) {}

  /** Gives nothing for a file that cannot be read, and records why. */
  async inspect(file: LogPath): Promise<LogFile | undefined> {
    try {
      return await inspectLogFile(file);
    } catch (error) {
      this.#fail(file.path, error);

      return undefined;
    }
  }

  /** Passes on the entries in the span, leaving out those before `startTime`. */
  async read(file: LogFile, span: Span, startTime?: number): Promise<Progress> {
    const take = this.takerFor(file.path);
    const window = startTime === undefined ? undefined : entriesSince(startTime, take);
    const joiner = new EntryJoiner(window?.add ?? take, span.start > 0);
    const progress: Progress = { offset: span.start, lines: span.linesBefore, hasFailed: false };

    try {
      for await (const { bytes, endOffset, tail } of readBlocks(file, span)) {
        this.signal.throwIfAborted();

        let lineNumber = progress.lines ?? (await countLinesBefore(file, span.start));

        const countLine = (): void => {
          lineNumber += 1;
        };

        this.parser.eachLine(bytes, countLine, (line, time, raw) => {
          progress.firstTime ??= time;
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

  #fail(path: string, cause: unknown): void {
    this.signal.throwIfAborted();

    if (cause instanceof RotatedMeanwhile || isAbsent(cause)) {
      throw new RotatedMeanwhile(path);
    }

    this.unreadable.push(
      cause instanceof NotText
        ? { path, reason: cause.message, is_binary: true }
        : { path, reason: `${path} could not be read: ${reasonOf(cause)}.` },
    );
  }
}

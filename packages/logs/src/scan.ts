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
import { type EntrySink, entriesSince, entriesSinceOrEnd } from "./since.js";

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
  readonly idleFiles: string[] = [];
  readonly gaps: Problem[] = [];
  readonly unreadable: Unreadable[] = [];

  constructor(
    readonly parser: LineParser,
    readonly takerFor: EntryTaker,
    readonly signal: AbortSignal,
    /** Whether a first look takes the end of a log that has been idle for long. */
    readonly readsIdleLogs = false,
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

  /** Passes on the entries in the span from `startTime`. With `orEnd`, the last if all are older. */
  async read(file: LogFile, span: Span, startTime?: number, orEnd = false): Promise<Progress> {
    const sink = this.#sinkFor(file.path, startTime, orEnd);
    const joiner = new EntryJoiner(sink.add, span.start > 0);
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
    sink.finish();

    return progress;
  }

  #sinkFor(path: string, startTime: number | undefined, orEnd: boolean): EntrySink {
    const take = this.takerFor(path);

    if (startTime === undefined) {
      return { add: take, finish() {} };
    }

    return orEnd
      ? entriesSinceOrEnd(startTime, take, () => this.idleFiles.push(path))
      : entriesSince(startTime, take);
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

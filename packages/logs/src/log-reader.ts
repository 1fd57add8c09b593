import { Digest, type DigestOptions, type Summary } from "./digest.js";
import { type FileAccess, PLAIN_PATHS, type Problem } from "./file-access.js";
import { LEVELS, type Level, levelNamed } from "./levels.js";
import { LogError } from "./log-error.js";
import { type LogEntry, NewestEntries } from "./newest-entries.js";
import { LineParser } from "./parse/line-parser.js";
import { RotatedMeanwhile } from "./read/log-file.js";
import { Scan, type Unreadable } from "./scan.js";
import { timeOf } from "./since.js";
import { Sources } from "./sources.js";

const MAX_ATTEMPTS = 3;

/** Where a read since "last_run" starts, and where the next run should. */
export interface CursorOptions {
  /** What `onAdvance` last gave in the previous run. Absent on a first run. */
  previous?: string;
  /** Gets the whole cursor so far, after each read that moved it. */
  onAdvance(cursor: string): void;
}

export interface LogReaderOptions {
  /** Default: each pattern is the path of one file. */
  access?: FileAccess;
  /** Hides secrets, keeping every line break. All text passes through it before it is shown. */
  mask?(text: string): string;
  cursor?: CursorOptions;
  /** The whole environment of `journalctl` and `docker`. Default: that of this process. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Epoch milliseconds. */
  now?(): number;
}

export interface ReadRequest {
  /** "last_run", a duration such as "2h", or a time. Default: whole files. */
  since?: string | number;
  until?: string | number;
  /** The mildest level to count. */
  level?: string;
  /** Leaves out each entry whose text or template holds one of these. */
  ignore?: readonly string[];
  /** Reads each log's rotated files too, up to a fixed size. "last_run" follows them anyway. */
  rotated?: boolean;
  /** Adds `buckets`, and the evidence of each group of warnings or worse, or with "all" of any level. */
  measure?: boolean | "all";
  /** Which groups to describe. Default: all. */
  offset?: number;
  limit?: number;
  signal?: AbortSignal;
}

/** What a read could and could not see. */
export interface Coverage {
  files: string[];
  /** Where entries since the last run may be lost. */
  gaps: Problem[];
  unreadable: Unreadable[];
  /** With `rotated`, if the logs were too large: the time from which all were read. */
  complete_from?: string;
  /** With `measure`, at a first look: the logs that have nothing recent, and gave their end instead. */
  idle_files?: string[];
}

export type ReadResult = Summary & Coverage;

export interface EntriesResult extends Coverage {
  /** Newest first. */
  entries: LogEntry[];
  total: number;
}

function minimumLevelOf(name = "all"): Level {
  const level = name === "all" ? "debug" : levelNamed(name);

  if (!level) {
    throw new LogError("bad_argument", `level: expected one of ${LEVELS.join(", ")}.`);
  }

  return level;
}

/** Reads logs for one run: all its reads since "last_run" see the same entries. */
export class LogReader {
  readonly #sources: Sources;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: LogReaderOptions = {}) {
    const { access = PLAIN_PATHS, cursor, env = process.env } = options;

    this.#sources = new Sources(access, cursor?.previous, env, this.#now());
  }

  /** The patterns that earlier runs have followed. */
  get followed(): string[] {
    return this.#sources.followed;
  }

  /** The kinds of entry in the logs, worst first. */
  read(patterns: string[], request: ReadRequest = {}): Promise<ReadResult> {
    return this.#inTurn(async () => {
      const { digest, coverage } = await this.#scan(patterns, request);
      const summary = digest.finish(request.offset ?? 0, request.limit ?? Number.POSITIVE_INFINITY);

      this.#saveCursor();

      return { ...summary, ...coverage };
    });
  }

  /** The newest `limit` entries of the group with this key. */
  entries(patterns: string[], key: string, request: ReadRequest = {}): Promise<EntriesResult> {
    return this.#inTurn(async () => {
      const newest = new NewestEntries(key, request.limit ?? 10);
      const { parser, coverage } = await this.#scan(patterns, request, newest.add);

      this.#saveCursor();

      return { entries: newest.describe(parser), total: newest.total, ...coverage };
    });
  }

  #now(): number {
    return this.options.now?.() ?? Date.now();
  }

  /** Reads take turns, since each may fix the window that the next must see. */
  #inTurn<Result>(read: () => Promise<Result>): Promise<Result> {
    const attempt = (number: number): Promise<Result> =>
      read().catch((error: unknown) =>
        error instanceof RotatedMeanwhile && number < MAX_ATTEMPTS
          ? attempt(number + 1)
          : Promise.reject(error),
      );
    const result = this.#turn.then(() => attempt(1));

    this.#turn = result.catch(() => {});

    return result;
  }

  async #scan(
    patterns: string[],
    request: ReadRequest,
    onEntry?: DigestOptions["onEntry"],
  ): Promise<{ parser: LineParser; digest: Digest; coverage: Coverage }> {
    const { until, ignore = [], measure = false, signal = new AbortController().signal } = request;
    const now = this.#now();
    const parser = new LineParser(this.options.mask ?? ((text) => text), now);
    const digest = new Digest(parser, this.#sources.learned, now, {
      minimumLevel: minimumLevelOf(request.level),
      endTime: until === undefined ? Number.POSITIVE_INFINITY : timeOf(until, now),
      ignore,
      measure,
      onEntry,
    });

    const scan = new Scan(parser, digest.takerFor, signal, measure !== false);
    const completeFrom = await this.#readSources(patterns, request, scan, now);
    const { files, idleFiles, gaps, unreadable } = scan;
    const idle = idleFiles.length > 0 && { idle_files: idleFiles };
    const cut = completeFrom && { complete_from: new Date(completeFrom).toISOString() };

    return { parser, digest, coverage: { files: files.sort(), gaps, unreadable, ...cut, ...idle } };
  }

  async #readSources(
    patterns: string[],
    { since, rotated }: ReadRequest,
    scan: Scan,
    now: number,
  ): Promise<number | undefined> {
    if (since === "last_run") {
      await this.#sources.readNew(patterns, now, scan);

      return undefined;
    }

    const startTime = since === undefined ? undefined : timeOf(since, now);

    if (rotated) {
      return this.#sources.readHistory(patterns, startTime, scan);
    }

    await this.#sources.readSince(patterns, startTime, scan);

    return undefined;
  }

  #saveCursor(): void {
    const cursor = this.#sources.cursor();

    if (cursor) {
      this.options.cursor?.onAdvance(cursor);
    }
  }
}

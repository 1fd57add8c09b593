import { type FileAccess, PLAIN_PATHS } from "./file-access.js";
import { type CursorOptions, LastRun } from "./follow/last-run.js";
import type { Group } from "./group/groups.js";
import { LEVELS, type Level, levelNamed } from "./levels.js";
import { LogError } from "./log-error.js";
import { LineParser } from "./parse/line-parser.js";
import { WHOLE_FILE } from "./read/line-reader.js";
import { RotatedMeanwhile } from "./read/log-file.js";
import { Scan } from "./scan.js";
import { startTimeOf } from "./since.js";

const MAX_ATTEMPTS = 3;

export interface LogReaderOptions {
  /** Default: each pattern is the path of one file. */
  access?: FileAccess;
  /** Hides secrets, keeping every line break. All text passes through it before it is used. */
  mask?(text: string): string;
  cursor?: CursorOptions;
  /** Epoch milliseconds. */
  now?(): number;
}

export interface ReadRequest {
  since?: string | number;
  level?: string;
  signal?: AbortSignal;
}

export interface ReadResult extends Pick<Scan, "files" | "entries" | "gaps" | "unreadable"> {
  groups: Group[];
  hasOverflowed: boolean;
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
  #lastRun: LastRun | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: LogReaderOptions = {}) {}

  /** Reads take turns, since each may fix the window that the next must see. */
  read(patterns: string[], request: ReadRequest = {}): Promise<ReadResult> {
    const result = this.#turn.then(() => this.#readDespiteRotation(patterns, request));

    this.#turn = result.catch(() => {});

    return result;
  }

  async #readDespiteRotation(patterns: string[], request: ReadRequest): Promise<ReadResult> {
    for (let attempt = 1; ; attempt += 1) {
      try {
        return await this.#readOnce(patterns, request);
      } catch (error) {
        if (!(error instanceof RotatedMeanwhile) || attempt === MAX_ATTEMPTS) {
          throw error;
        }
      }
    }
  }

  async #readOnce(patterns: string[], request: ReadRequest): Promise<ReadResult> {
    const { access = PLAIN_PATHS, mask = (text: string) => text, cursor } = this.options;
    const { since, level, signal = new AbortController().signal } = request;
    const now = this.options.now?.() ?? Date.now();
    const isTimed = since !== undefined && since !== "last_run";
    const startTime = isTimed ? startTimeOf(since, now) : undefined;

    const scan = new Scan(new LineParser(mask, now), minimumLevelOf(level), signal);
    const found = await access.find(patterns, signal);

    scan.unreadable.push(...found.unreadable);

    if (since === "last_run") {
      this.#lastRun ??= new LastRun(access, cursor, now);
      await this.#lastRun.read(patterns, found.files, scan);
    } else {
      for (const path of found.files) {
        const file = await scan.inspect(path);

        if (file) {
          await scan.read(file, WHOLE_FILE, startTime);
        }
      }
    }

    const { files, entries, gaps, unreadable, groups } = scan;
    const { hasOverflowed } = groups;

    return {
      groups: groups.sorted(),
      files: files.sort(),
      entries,
      gaps,
      unreadable,
      hasOverflowed,
    };
  }
}

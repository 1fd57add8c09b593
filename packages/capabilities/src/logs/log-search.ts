import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { z } from "zod";
import type { CallContext } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { expandGlob, isFolder } from "../expand-glob.js";
import type { Surroundings } from "../options.js";
import { type PageFields, pageOf } from "../paging.js";
import { compareText, pathBelow } from "../paths.js";
import { createReadScope, type ReadScope, type ScopedPath } from "../read-scope.js";
import { LastRun } from "./follow/last-run.js";
import type { Group } from "./group/groups.js";
import type { logsArgs } from "./index.js";
import { LEVELS, type Level, levelNamed } from "./levels.js";
import { LineParser } from "./parse/line-parser.js";
import { WHOLE_FILE } from "./read/line-reader.js";
import { RotatedMeanwhile } from "./read/log-file.js";
import { type Problem, Scan } from "./scan.js";
import { startTimeOf } from "./since.js";

const MAX_ATTEMPTS = 3;

type LogsArgs = z.output<typeof logsArgs>;

interface LogsResult extends PageFields {
  groups: Group[];
  files: string[];
  /** Entries in the window, of every level. */
  entries: number;
  gaps: Problem[];
  unreadable: Problem[];
  note?: string;
}

function minimumLevelOf(name = "all"): Level {
  const level = name === "all" ? "debug" : levelNamed(name);

  if (!level) {
    throw new CapabilityError("bad_argument", `level: expected one of ${LEVELS.join(", ")}.`);
  }

  return level;
}

function noteOn({ files, unreadable, groups }: Scan): { note?: string } {
  if (files.length === 0 && unreadable.length === 0) {
    return { note: "No log was read: no file matches. Find paths with glob or list_dir." };
  }

  return groups.hasOverflowed
    ? { note: "There were too many kinds of message, so some are counted in broader groups." }
    : {};
}

/** Answers the `logs` calls of one run. */
export class LogSearch {
  readonly #scope: ReadScope;
  #lastRun: LastRun | undefined;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly surroundings: Surroundings & { readRoot: string }) {
    this.#scope = createReadScope(surroundings);
  }

  /** Calls take turns, since each may fix the window that the next must see. */
  run(args: LogsArgs, context: CallContext): Promise<LogsResult> {
    const result = this.#turn.then(() => this.#runDespiteRotation(args, context));

    this.#turn = result.catch(() => {});

    return result;
  }

  async #runDespiteRotation(args: LogsArgs, context: CallContext): Promise<LogsResult> {
    for (let attempt = 1; ; attempt += 1) {
      try {
        return await this.#runOnce(args, context);
      } catch (error) {
        if (!(error instanceof RotatedMeanwhile)) {
          throw error;
        }

        if (attempt === MAX_ATTEMPTS) {
          context.onLook({ source: error.path, failure: error.message });

          throw new CapabilityError("unreadable", `${error.message}. Try again.`);
        }
      }
    }
  }

  async #runOnce(
    { glob, since, level, ...page }: LogsArgs,
    context: CallContext,
  ): Promise<LogsResult> {
    const { mask, logCursor } = this.surroundings;
    const now = this.surroundings.now();
    const asked = [...new Set([glob].flat())];
    const patterns = await Promise.all(asked.map((pattern) => this.#widenFolder(pattern)));
    const isTimed = since !== undefined && since !== "last_run";
    const startTime = isTimed ? startTimeOf(since, now) : undefined;

    const scan = new Scan(new LineParser(mask, now), minimumLevelOf(level), context);
    const files = await this.#findFiles(patterns, scan);

    if (since === "last_run") {
      this.#lastRun ??= new LastRun(this.#scope, logCursor, now);
      await this.#lastRun.read(patterns, files, scan);
    } else {
      for (const found of files) {
        const file = await scan.inspect(found);

        if (file) {
          await scan.read(file, WHOLE_FILE, startTime);
        }
      }
    }

    return {
      ...pageOf("groups", scan.groups.sorted(), page, scan.groups.hasOverflowed),
      files: scan.files.sort(compareText),
      entries: scan.entries,
      gaps: scan.gaps,
      unreadable: scan.unreadable,
      ...noteOn(scan),
    };
  }

  /** A folder stands for the logs in it. */
  async #widenFolder(pattern: string): Promise<string> {
    const namesFolder = await isFolder(resolve(this.surroundings.readRoot, pattern));

    return namesFolder ? `${pattern.replace(/\/+$/, "")}/**/*.log` : pattern;
  }

  /** The owner named these folders, so one that is gone is no wrong guess. */
  #missingRoots(patterns: string[]): string[] {
    const { readRoot, extraRoots = [] } = this.surroundings;
    const isAsked = (root: string): boolean =>
      patterns.some((pattern) => pathBelow(root, resolve(readRoot, pattern)) !== undefined);

    return [readRoot, ...extraRoots].filter((root) => isAsked(root) && !existsSync(root));
  }

  /** Each file once, however many patterns or symlinks lead to it. */
  async #findFiles(patterns: string[], scan: Scan): Promise<ScopedPath[]> {
    const maxFiles = this.surroundings.limits.globMatches;
    const byRealPath = new Map<string, ScopedPath>();
    const failures = new Map<string, string>();

    for (const pattern of patterns) {
      const found = await expandGlob(this.#scope, pattern, {
        maxFiles,
        signal: scan.context.signal,
      });

      for (const file of found.files.filter(({ realPath }) => !byRealPath.has(realPath))) {
        byRealPath.set(file.realPath, file);
      }

      for (const { source, failure } of found.unreadable) {
        failures.set(source, failure);
      }

      if (found.truncated || byRealPath.size > maxFiles) {
        throw new CapabilityError(
          "too_large",
          `more than ${maxFiles} files match. Use a narrower pattern.`,
        );
      }
    }

    for (const root of this.#missingRoots(patterns)) {
      failures.set(root, `${root} does not exist. Correct read_root or extra_roots.`);
    }

    for (const [path, reason] of failures) {
      scan.markFailed(path, reason);
    }

    return [...byRealPath.values()];
  }
}

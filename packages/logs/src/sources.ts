import type { FileAccess } from "./file-access.js";
import { type Cursor, decodeCursor, encodeCursor } from "./follow/cursor.js";
import { readHistory } from "./follow/history.js";
import { LastRun } from "./follow/last-run.js";
import { type Learned, restoreLearning, saveLearning } from "./group/learned.js";
import { WHOLE_FILE } from "./read/line-reader.js";
import type { Scan } from "./scan.js";
import { isStream, Streams } from "./streams/streams.js";

const LOST_CURSOR =
  "The saved position is damaged or from another version, so the last 24 hours were read.";

/** The files and streams of one run, and how far the previous run read each. */
export class Sources {
  readonly learned: Learned;

  readonly #previous: Cursor | undefined;
  readonly #streams: Streams;
  #lastRun: LastRun | undefined;

  constructor(
    private readonly access: FileAccess,
    private readonly savedCursor: string | undefined,
    env: Readonly<Record<string, string | undefined>>,
    now: number,
  ) {
    this.#previous = savedCursor ? decodeCursor(savedCursor) : undefined;
    this.#streams = new Streams(this.#previous?.streams ?? {}, env);
    this.learned = restoreLearning(this.#previous?.learned, now);
  }

  /** The patterns that earlier runs have followed. */
  get followed(): string[] {
    return [...(this.#previous?.patterns ?? []), ...Object.keys(this.#previous?.streams ?? {})];
  }

  /** Where the next run starts. Absent until this one has read what is new. */
  cursor(): string | undefined {
    const files = this.#lastRun?.cursor();
    const streams = this.#streams.positions();

    return files && encodeCursor({ ...files, streams, learned: saveLearning(this.learned) });
  }

  async readNew(patterns: string[], now: number, scan: Scan): Promise<void> {
    const { globs, files, streams } = await this.#find(patterns, scan);

    if (this.savedCursor && !this.#previous) {
      scan.gaps.push({ path: patterns.join(", "), reason: LOST_CURSOR });
    }

    this.#lastRun ??= new LastRun(this.access, this.#previous, now);
    await this.#lastRun.read(globs, files, scan);

    for (const source of streams) {
      await this.#streams.readNew(source, this.#lastRun.firstLookFrom, scan);
    }
  }

  async readSince(patterns: string[], startTime: number | undefined, scan: Scan): Promise<void> {
    const { files, streams } = await this.#find(patterns, scan);

    for (const path of files) {
      const file = await scan.inspect(path);

      if (file) {
        await scan.read(file, WHOLE_FILE, startTime);
      }
    }

    for (const source of streams) {
      await this.#streams.readSince(source, startTime ?? 0, scan);
    }
  }

  /** If a log had to be cut, gives the time from which all were read. */
  async readHistory(
    patterns: string[],
    startTime: number | undefined,
    scan: Scan,
  ): Promise<number | undefined> {
    const { files, streams } = await this.#find(patterns, scan);
    let completeFrom = (await readHistory(files, this.access, startTime, scan)) ?? 0;

    for (const source of streams) {
      const from = await this.#streams.readHistory(source, startTime ?? 0, scan);

      completeFrom = Math.max(completeFrom, from ?? 0);
    }

    return completeFrom || undefined;
  }

  async #find(patterns: string[], scan: Scan) {
    const globs = patterns.filter((pattern) => !isStream(pattern));
    const { files, unreadable } = await this.access.find(globs, scan.signal);

    scan.unreadable.push(...unreadable);

    return { globs, files, streams: patterns.filter(isStream) };
  }
}

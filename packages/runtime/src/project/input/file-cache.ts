import { readFileSync, type Stats, statSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { messageOf } from "../../contracts/watch-error.js";

export const MAX_FILE_BYTES = 256 * 1024;

/** File times are coarse: so soon after a change, another one may leave them as they are. */
const SETTLING_MS = 2000;

/** Text with `\n` line ends, or why there is none: a phrase that follows the file's name. */
export type FileContent = { text: string } | { failure: string };

/** Gives `undefined` when there is no such file. */
export type ReadFile = (path: string) => FileContent | undefined;

function contentOf(path: string, stats: Stats): FileContent | undefined {
  if (stats.isDirectory()) {
    return undefined;
  }

  if (!stats.isFile()) {
    return { failure: "is not a regular file" };
  }

  if (stats.size > MAX_FILE_BYTES) {
    return { failure: `is larger than ${MAX_FILE_BYTES / 1024} KB` };
  }

  return { text: legacyHookDecode(readFileSync(path), "utf-8").replace(/\r\n?/g, "\n") };
}

interface Snapshot {
  content: FileContent | undefined;
  /** The same stamp means the same content. Absent when that cannot be trusted. */
  stamp?: Pick<Stats, "ino" | "size" | "ctimeMs">;
}

const ABSENT: Snapshot = { content: undefined };

function snapshotOf(path: string, previous?: Snapshot): Snapshot {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });

    if (!stats) {
      return ABSENT;
    }

    const { ino, size, ctimeMs } = stats;
    const last = previous?.stamp;

    if (previous && last?.ctimeMs === ctimeMs && last.ino === ino && last.size === size) {
      return previous;
    }

    const isSettled = Date.now() - ctimeMs > SETTLING_MS;

    return {
      content: contentOf(path, stats),
      stamp: isSettled ? { ino, size, ctimeMs } : undefined,
    };
  } catch (error) {
    return { content: { failure: `cannot be read (${messageOf(error)})` } };
  }
}

export const readFile: ReadFile = (path) => snapshotOf(path).content;

interface Derivation {
  inputs: readonly unknown[];
  files: Map<string, FileContent | undefined>;
  value: unknown;
}

/** Values computed from files. Each pass looks at a file once, and forgets what it does not use. */
export class FileCache {
  #snapshots = new Map<string, Snapshot>();
  #derivations = new Map<string, Derivation>();
  #lastSnapshots = this.#snapshots;
  #lastDerivations = this.#derivations;

  /** Whether every file of this pass is certainly as it was. It costs one `stat` for each. */
  isFresh(): boolean {
    for (const [path, snapshot] of this.#snapshots) {
      if (snapshotOf(path, snapshot) !== snapshot) {
        return false;
      }
    }

    return true;
  }

  beginPass(): void {
    this.#lastSnapshots = this.#snapshots;
    this.#lastDerivations = this.#derivations;
    this.#snapshots = new Map();
    this.#derivations = new Map();
  }

  /**
   * Calls `compute` only if an input, or a file that it read last time, has changed.
   * A result that equals the last one keeps that one's identity.
   */
  derive<Value>(
    key: string,
    inputs: readonly unknown[],
    compute: (read: ReadFile) => Value,
  ): Value {
    const last = this.#lastDerivations.get(key);

    if (last && this.#isCurrent(last, inputs)) {
      this.#derivations.set(key, last);

      return last.value as Value;
    }

    const files: Derivation["files"] = new Map();
    const computed = compute((path) => files.set(path, this.#read(path)).get(path));
    const value = last && isDeepStrictEqual(last.value, computed) ? last.value : computed;

    this.#derivations.set(key, { inputs, files, value });

    return value as Value;
  }

  #isCurrent(last: Derivation, inputs: readonly unknown[]): boolean {
    return (
      last.inputs.length === inputs.length &&
      last.inputs.every((input, index) => input === inputs[index]) &&
      [...last.files].every(([path, content]) => isDeepStrictEqual(content, this.#read(path)))
    );
  }

  #read(path: string): FileContent | undefined {
    const snapshot = this.#snapshots.get(path) ?? snapshotOf(path, this.#lastSnapshots.get(path));

    this.#snapshots.set(path, snapshot);

    return snapshot.content;
  }
}

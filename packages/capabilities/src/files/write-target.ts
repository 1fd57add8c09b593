import { randomUUID } from "node:crypto";
import { readdirSync, type Stats, statSync } from "node:fs";
import { lstat, mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { CapabilityError } from "../capability-error.js";
import { isAbsent, reasonOf } from "../file-errors.js";
import { mayBeWithin } from "../paths.js";
import { spellingsOf } from "../read-scope.js";

function childrenOf(path: string): string[] {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();

  return isFolder ? readdirSync(path).map((name) => join(path, name)) : [];
}

/** Covers the targets of symlinks too: an agent's file may be a link into the application. */
export function isProtected(path: string, protectedPaths: readonly string[]): boolean {
  const spellings = spellingsOf(protectedPaths.flatMap((dir) => [dir, ...childrenOf(dir)]));

  return spellings.some((dir) => mayBeWithin(dir, path));
}

/** What is at `path` now, if anything. Refuses a symlink at any step below `dir`, and non-files. */
export async function inspectTarget(dir: string, path: string): Promise<Stats | undefined> {
  let current = dir;
  let stats: Stats | undefined;

  for (const name of relative(dir, path).split("/")) {
    current = join(current, name);
    stats = await lstat(current).catch((error) =>
      isAbsent(error) ? undefined : Promise.reject(error),
    );

    if (stats?.isSymbolicLink()) {
      throw new CapabilityError(
        "denied",
        `refusing to write through the symlink ${relative(dir, current)}. Name a real file.`,
      );
    }
  }

  if (stats && !stats.isFile()) {
    throw new CapabilityError(
      "bad_argument",
      `${relative(dir, path) || "."} is not a regular file. Name a file.`,
    );
  }

  return stats;
}

/** Leaves the file wholly old or wholly new, with the mode and owner that it had. */
export async function replaceFile(path: string, content: string, previous?: Stats): Promise<void> {
  const temporary = join(dirname(path), `.watch-${randomUUID()}.tmp`);

  await mkdir(dirname(path), { recursive: true });

  const handle = await open(temporary, "wx", previous ? 0o600 : 0o666);

  try {
    await handle.writeFile(content);

    if (previous) {
      await handle.chown(previous.uid, previous.gid);
      await handle.chmod(previous.mode);
    }

    await handle.sync();
    await rename(temporary, path);
  } finally {
    await handle.close();
    await rm(temporary, { force: true });
  }
}

/** Turns a system error during `write` into a message. */
export async function writing<Result>(path: string, write: () => Promise<Result>): Promise<Result> {
  try {
    return await write();
  } catch (error) {
    throw error instanceof CapabilityError
      ? error
      : new CapabilityError("failed", `${path} could not be written: ${reasonOf(error)}.`);
  }
}

export function requireWithinBytes(path: string, bytes: number, maxBytes: number): void {
  if (bytes > maxBytes) {
    throw new CapabilityError(
      "too_large",
      `${path} would take ${bytes} bytes, over the limit of ${maxBytes}. Nothing was written.`,
    );
  }
}

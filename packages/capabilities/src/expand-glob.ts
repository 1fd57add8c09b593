import type { Dirent } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Look } from "./capability.js";
import { isAbsent, toReadError } from "./file-errors.js";
import { compileGlob } from "./glob-pattern.js";
import { compareText, pathBelow, realLocation } from "./paths.js";
import type { ReadScope, ScopedEntry, ScopedPath } from "./read-scope.js";

export interface GlobExpansion {
  /** Regular files, by path. Two may share a `realPath`, through a symlink. */
  files: ScopedEntry[];
  /** Places that exist and could hold matches but could not be read, ready for `onLook`. */
  unreadable: Required<Look>[];
  /** Symlinks that match, or lead to a folder that could hold matches, and whose target is refused. */
  refusedLinks: string[];
  /** The folders that were listed, by display path. */
  folders: string[];
  /** More than `maxFiles` files matched. */
  truncated: boolean;
}

/**
 * Finds the allowed files that match. An absent folder gives no matches and no error.
 * Throws `denied` when the pattern's fixed start is itself refused.
 */
export async function expandGlob(
  scope: ReadScope,
  pattern: string,
  { maxFiles, signal }: { maxFiles: number; signal: AbortSignal },
): Promise<GlobExpansion> {
  const glob = await compileGlob(pattern);
  const files: ScopedEntry[] = [];
  const unreadable: Required<Look>[] = [];
  const refusedLinks: string[] = [];
  const folders: string[] = [];
  const followedLinks = new Set<string>();

  async function attempt<Result>(path: string, read: Promise<Result>): Promise<Result | undefined> {
    try {
      return await read;
    } catch (error) {
      if (!isAbsent(error)) {
        unreadable.push({ source: path, failure: toReadError(error, path).message });
      }

      return undefined;
    }
  }

  async function collect(file: ScopedPath): Promise<void> {
    const stats = await attempt(file.path, stat(file.realPath));

    if (stats?.isFile()) {
      files.push({ ...file, stats });
    }
  }

  /** Each linked folder is entered once, and never one that leads back up. */
  function claimLink(target: string, from: string): boolean {
    const isNew = !followedLinks.has(target) && pathBelow(target, from) === undefined;
    followedLinks.add(target);

    return isNew;
  }

  async function visit(dir: ScopedPath, entry: Dirent, names: string[]): Promise<void> {
    const isLink = entry.isSymbolicLink();
    const isMatch = !entry.isDirectory() && glob.matches(names);
    const isOnTheWay = (isLink || entry.isDirectory()) && glob.leadsToMatches(names);

    if (!isMatch && !isOnTheWay) {
      return;
    }

    const location = join(dir.realPath, entry.name);
    const realPath = isLink ? realLocation(location) : location;
    const child = { path: join(dir.path, entry.name), realPath };

    if (!scope.allows(location)) {
      return;
    }

    if (!scope.allows(realPath)) {
      refusedLinks.push(...(isMatch || (await isFolder(realPath)) ? [child.path] : []));

      return;
    }

    if (isMatch) {
      await collect(child);
    }

    if (isOnTheWay && (!isLink || ((await isFolder(realPath)) && claimLink(realPath, location)))) {
      await walk(child, names);
    }
  }

  async function walk(dir: ScopedPath, names: string[]): Promise<void> {
    signal.throwIfAborted();

    const entries = await attempt(dir.path, readdir(dir.realPath, { withFileTypes: true }));

    if (!entries) {
      return;
    }

    folders.push(dir.path);

    for (const entry of entries.sort((left, right) => compareText(left.name, right.name))) {
      if (files.length > maxFiles) {
        return;
      }

      await visit(dir, entry, [...names, entry.name]);
    }
  }

  const base = scope.locate(glob.base);
  await (glob.isLiteral ? collect(base) : walk(base, []));

  files.sort((left, right) => compareText(left.path, right.path));

  return {
    files: files.slice(0, maxFiles),
    unreadable,
    refusedLinks,
    folders,
    truncated: files.length > maxFiles,
  };
}

export async function isFolder(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);

  return stats?.isDirectory() ?? false;
}

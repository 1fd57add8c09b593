import { constants, existsSync, type Stats } from "node:fs";
import { type FileHandle, open, stat } from "node:fs/promises";
import { isAbsolute, resolve } from "node:path";
import { CapabilityError } from "./capability-error.js";
import { toReadError } from "./file-errors.js";
import type { CapabilityOptions } from "./options.js";
import { mayBeWithin, pathBelow, realLocation } from "./paths.js";
import { isDeniedPath } from "./secrets/denylist.js";

/** A path that has passed the guards. */
export interface ScopedPath {
  /** For results and looks: relative inside the application, otherwise absolute. */
  path: string;
  /** Absolute, with symlinks followed. */
  realPath: string;
}

export interface ScopedEntry extends ScopedPath {
  stats: Stats;
}

/** Decides what may be read. */
export interface ReadScope {
  /** The application's folder, with symlinks followed. */
  root: string;
  /** Whether an absolute, normalised path passes the guards as spelled. Touches no file. */
  allows(absolutePath: string): boolean;
  /** Guards the path as asked and as resolved, whether or not it exists. Throws `denied`. */
  locate(asked: string): ScopedPath;
}

export type ScopeOptions = Pick<CapabilityOptions, "extraRoots" | "storageDir" | "hiddenPaths"> & {
  readRoot: string;
};

/** Each path as configured and as resolved, since a caller may use either. */
export function spellingsOf(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => [resolve(path), realLocation(resolve(path))]))];
}

export function createReadScope(options: ScopeOptions): ReadScope {
  const { readRoot, extraRoots = [], storageDir, hiddenPaths = [] } = options;
  const root = realLocation(resolve(readRoot));
  const appDirs = spellingsOf([readRoot]);
  const storageDirs = spellingsOf(storageDir ? [storageDir] : []);
  const roots = [...appDirs, ...spellingsOf(extraRoots), ...storageDirs];
  const hidden = spellingsOf(hiddenPaths);

  const below = (dirs: string[], path: string): string[] =>
    dirs.map((dir) => pathBelow(dir, path)).filter((rest) => rest !== undefined);

  function isHidden(path: string): boolean {
    const isStoredIn = (dir: string): boolean =>
      storageDirs.some(
        (storage) => pathBelow(dir, storage) && pathBelow(storage, path) !== undefined,
      );

    return hidden.some((dir) => mayBeWithin(dir, path) && !isStoredIn(dir));
  }

  function allows(path: string): boolean {
    return below(roots, path).some((rest) => !isDeniedPath(rest)) && !isHidden(path);
  }

  function guard(path: string, subject: string): void {
    if (below(roots, path).length === 0) {
      const others = extraRoots.map((dir) => ` or under ${dir}`).join("");

      throw new CapabilityError(
        "denied",
        `${subject} is outside the readable folders, which extra_roots in watchd.yaml adds to.`,
        `Use a path relative to the application${others}.`,
      );
    }

    if (!allows(path)) {
      throw new CapabilityError(
        "denied",
        `${subject} is off limits: it may hold secrets.`,
        "Go on without it.",
      );
    }
  }

  /** What `write_file` stored under a relative name can be read back under that name. */
  function absolutePathOf(asked: string): string {
    const inApp = resolve(root, asked);

    if (!storageDir || isAbsolute(asked) || existsSync(inApp)) {
      return inApp;
    }

    const stored = resolve(storageDir, asked);

    return pathBelow(resolve(storageDir), stored) && existsSync(stored) ? stored : inApp;
  }

  function locate(asked: string): ScopedPath {
    checkPathText(asked);

    const absolutePath = absolutePathOf(asked);
    guard(absolutePath, asked);

    const realPath = realLocation(absolutePath);
    guard(realPath, `the target of the symlink ${asked}`);

    return { path: (below(appDirs, absolutePath)[0] ?? absolutePath) || ".", realPath };
  }

  return { root, allows, locate };
}

const MAX_PATH_LENGTH = 1024;

export function checkPathText(path: string): void {
  if (path.length > MAX_PATH_LENGTH || path.includes("\0")) {
    throw new CapabilityError(
      "bad_argument",
      `a path has at most ${MAX_PATH_LENGTH} characters and no NUL byte.`,
    );
  }
}

/** Throws `not_found` or `unreadable`. */
export async function statEntry(located: ScopedPath): Promise<ScopedEntry> {
  try {
    return { ...located, stats: await stat(located.realPath) };
  } catch (error) {
    throw toReadError(error, located.path);
  }
}

function requireRegularFile(path: string, stats: Stats): void {
  if (stats.isDirectory()) {
    throw new CapabilityError("bad_argument", `${path} is a folder. Use list_dir or glob.`);
  }

  if (!stats.isFile()) {
    throw new CapabilityError("denied", `${path} is a pipe, socket or device, not a file.`);
  }
}

/** Opens a regular file and nothing else, even if the path is swapped meanwhile. Never hangs. */
export async function openRegularFile(
  file: ScopedPath,
): Promise<{ handle: FileHandle; stats: Stats }> {
  const { O_RDONLY, O_NONBLOCK, O_NOFOLLOW } = constants;
  let handle: FileHandle | undefined;

  try {
    // Merely opening a pipe or a device has effects, so look first.
    requireRegularFile(file.path, await stat(file.realPath));
    handle = await open(file.realPath, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);

    const stats = await handle.stat();
    requireRegularFile(file.path, stats);

    return { handle, stats };
  } catch (error) {
    await handle?.close();

    throw toReadError(error, file.path);
  }
}

import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";

export interface LogPath {
  /** The name under which results show it. */
  path: string;
  /** Absolute, with symlinks followed. */
  realPath: string;
}

export interface Problem {
  path: string;
  reason: string;
}

/** Decides which files a pattern stands for, and which may be read. */
export interface FileAccess {
  /** Each matching file once, and the places that could hold more but could not be read. */
  find(
    patterns: readonly string[],
    signal: AbortSignal,
  ): Promise<{ files: LogPath[]; unreadable: Problem[] }>;
  /** Tests paths against patterns, whether or not the files exist. */
  matcher(patterns: readonly string[]): Promise<(path: string) => boolean>;
  /** Throws for a path that may not be read. Rotated files are reached through this. */
  locate(path: string): LogPath;
}

function locate(path: string): LogPath {
  return { path, realPath: existsSync(path) ? realpathSync(path) : resolve(path) };
}

/** Takes each pattern as the path of one file, and refuses none. */
export const PLAIN_PATHS: FileAccess = {
  locate,

  async find(paths) {
    const files = paths.filter((path) => existsSync(path)).map(locate);

    return { files, unreadable: [] };
  },

  async matcher(paths) {
    const realPaths = new Set(paths.map((path) => locate(path).realPath));

    return (path) => realPaths.has(resolve(path));
  },
};

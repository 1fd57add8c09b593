import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/** Where the normalised `path` lies below `dir`: "" for `dir` itself, undefined if outside. */
export function pathBelow(dir: string, path: string): string | undefined {
  if (path === dir) {
    return "";
  }

  const prefix = dir.endsWith("/") ? dir : `${dir}/`;

  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}

/** Ignores letter case and Unicode form, as some file systems do. For refusing, not allowing. */
export function mayBeWithin(dir: string, path: string): boolean {
  const fold = (text: string): string => text.normalize().toLowerCase();

  return pathBelow(fold(dir), fold(path)) !== undefined;
}

/** Follows symlinks as far as the path exists. */
export function realLocation(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realLocation(dirname(path)), basename(path));
  }
}

export function compareText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

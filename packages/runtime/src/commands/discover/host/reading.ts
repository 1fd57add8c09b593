// A host is full of files that are missing, closed to this user, or gone a moment later.
import { accessSync, constants, realpathSync } from "node:fs";
import { sep } from "node:path";
import { readFile } from "../../../project/input/file-cache.js";

/** Gives undefined where the file system refuses. */
export function attempt<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Empty when the file cannot be read. */
export function textAt(path: string): string {
  const content = readFile(path);

  return content && "text" in content ? content.text : "";
}

export function realPathOf(path: string): string {
  return attempt(() => realpathSync(path)) ?? path;
}

/** Whether this user is shut out. A file that does not exist is not. */
export function isForbidden(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);

    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EACCES";
  }
}

export function isWithin(realDir: string, path: string): boolean {
  return path.startsWith(sep) && `${realPathOf(path)}${sep}`.startsWith(`${realDir}${sep}`);
}

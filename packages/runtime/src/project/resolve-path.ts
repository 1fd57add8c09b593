import { resolve } from "node:path";

/** A path as the owner wrote it: absolute, from the project folder, or from `~`. */
export function resolvePath(dir: string, path: string, home: string | undefined): string {
  return resolve(dir, home ? path.replace(/^~(?=\/|$)/, () => home) : path);
}

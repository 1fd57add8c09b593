import { basename, join } from "node:path";

// The build is one flat folder, a level below the package. This source file is two levels below.
const isBuilt = basename(import.meta.dirname) !== "project";
const assetsDir = join(import.meta.dirname, isBuilt ? ".." : "../..", "assets");

/** The absolute path of a file that ships in the package's `assets` folder. */
export function assetPath(...parts: string[]): string {
  return join(assetsDir, ...parts);
}

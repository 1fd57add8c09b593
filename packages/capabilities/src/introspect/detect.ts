import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import type { Application } from "./command.js";

/** The absolute path of the first of these that the application has. */
export function findFile({ readRoot }: Application, ...paths: string[]): string | undefined {
  return paths.map((path) => join(readRoot, path)).find((path) => existsSync(path));
}

export function isOnPath({ readRoot, env }: Application, name: string): boolean {
  return (env.PATH ?? "").split(delimiter).some((dir) => existsSync(resolve(readRoot, dir, name)));
}

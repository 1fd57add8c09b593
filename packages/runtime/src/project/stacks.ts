import { existsSync } from "node:fs";
import { join } from "node:path";

/** A file that gives each kind of application away. */
const STACK_MARKERS = {
  Laravel: "artisan",
  Django: "manage.py",
  Rails: "bin/rails",
  Node: "package.json",
  Docker: "Dockerfile",
};

/** What the application in a folder is built on. */
export function stacksIn(dir: string): string[] {
  return Object.entries(STACK_MARKERS)
    .filter(([, marker]) => existsSync(join(dir, marker)))
    .map(([stack]) => stack);
}

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { FileAccess, LogPath } from "@watch/logs";
import { CapabilityError } from "../capability-error.js";
import { expandGlob, isFolder } from "../expand-glob.js";
import { compileGlob } from "../glob-pattern.js";
import type { Surroundings } from "../options.js";
import { pathBelow } from "../paths.js";
import { createReadScope } from "../read-scope.js";

export type LogSurroundings = Surroundings & { readRoot: string };

/** A folder stands for the logs in it. */
export async function widenFolder(readRoot: string, pattern: string): Promise<string> {
  const namesFolder = await isFolder(resolve(readRoot, pattern));

  return namesFolder ? `${pattern.replace(/\/+$/, "")}/**/*.log` : pattern;
}

/** The owner named these folders, so one that is gone is no wrong guess. */
function missingRoots(surroundings: LogSurroundings, patterns: readonly string[]): string[] {
  const { readRoot, extraRoots = [] } = surroundings;
  const isAsked = (root: string): boolean =>
    patterns.some((pattern) => pathBelow(root, resolve(readRoot, pattern)) !== undefined);

  return [readRoot, ...extraRoots].filter((root) => isAsked(root) && !existsSync(root));
}

/** Lets the log reader reach only what the read scope allows. */
export function createLogAccess(surroundings: LogSurroundings): FileAccess {
  const scope = createReadScope(surroundings);
  const maxFiles = surroundings.limits.globMatches;

  return {
    locate: scope.locate,

    async find(patterns, signal) {
      const byRealPath = new Map<string, LogPath>();
      const failures = new Map<string, string>();

      for (const pattern of patterns) {
        const found = await expandGlob(scope, pattern, { maxFiles, signal });

        for (const file of found.files.filter(({ realPath }) => !byRealPath.has(realPath))) {
          byRealPath.set(file.realPath, file);
        }

        for (const { source, failure } of found.unreadable) {
          failures.set(source, failure);
        }

        // A broad pattern meets links of all kinds, and only one that looks like a log is missed.
        for (const path of found.refusedLinks.filter(
          (link) => !pattern.includes("**") || /log/i.test(link),
        )) {
          failures.set(
            path,
            `${path} is a link to a place that may not be read. Add its target's folder to extra_roots.`,
          );
        }

        if (found.truncated || byRealPath.size > maxFiles) {
          throw new CapabilityError(
            "too_large",
            `more than ${maxFiles} files match. Use a narrower pattern.`,
          );
        }
      }

      for (const root of missingRoots(surroundings, patterns)) {
        failures.set(root, `${root} does not exist. Correct read_root or extra_roots.`);
      }

      return {
        files: [...byRealPath.values()],
        unreadable: Array.from(failures, ([path, reason]) => ({ path, reason })),
      };
    },

    async matcher(patterns) {
      const globs = await Promise.all(patterns.map(compileGlob));
      const matchers = globs.map((glob) => {
        const base = scope.locate(glob.base).realPath;

        return (path: string): boolean => {
          const rest = pathBelow(base, resolve(scope.root, path));

          return glob.isLiteral ? rest === "" : rest !== undefined && glob.matches(rest.split("/"));
        };
      });

      return (path) => matchers.some((matches) => matches(path));
    },
  };
}

import { resolve } from "node:path";
import { compileGlob } from "../../glob-pattern.js";
import { pathBelow } from "../../paths.js";
import type { ReadScope, ScopedPath } from "../../read-scope.js";
import type { Scan } from "../scan.js";
import { findOtherParts, isLiveName, type LogPart, logNameOf, toLogPart } from "./rotation.js";
import type { PartsByLog } from "./trace-marks.js";

/** The logs that a call is about, with all their files. */
export interface Survey {
  logs: PartsByLog;
  /** The files that the patterns match. */
  named: Set<LogPart>;
  /** Logs whose live file is named. Their entries are followed into rotated files. */
  followed: Set<string>;
  /** Logs with a file that is named and cannot be opened. */
  blocked: Set<string>;
}

/** Tests paths against patterns, whether or not the files exist. */
export async function matcherOf(
  patterns: readonly string[],
  scope: ReadScope,
): Promise<(path: string) => boolean> {
  const globs = await Promise.all(patterns.map(compileGlob));
  const matchers = globs.map((glob) => {
    const base = scope.locate(glob.base).realPath;

    return (path: string): boolean => {
      const rest = pathBelow(base, resolve(scope.root, path));

      return glob.isLiteral ? rest === "" : rest !== undefined && glob.matches(rest.split("/"));
    };
  });

  return (path) => matchers.some((matches) => matches(path));
}

/** `expected` are logs that the patterns name, even if rotation has left them no live file. */
export async function surveyLogs(
  files: readonly ScopedPath[],
  expected: readonly string[],
  scope: ReadScope,
  scan: Scan,
): Promise<Survey> {
  const named = new Set<LogPart>();
  const followed = new Set(expected);
  const blocked = new Set<string>();

  for (const file of files) {
    const inspected = await scan.inspect(file);
    const part = inspected && toLogPart(inspected, scope);

    if (!part) {
      blocked.add(logNameOf(scope.locate(file.realPath).path));
      continue;
    }

    named.add(part);

    if (isLiveName(part.path)) {
      followed.add(part.log);
    }
  }

  const names = new Set([...followed, ...[...named].map(({ log }) => log)]);
  const locations = new Set([...named].map(({ location }) => location));
  const parts = [...named, ...(await findOtherParts(names, locations, scope))];
  const logs = new Map([...names].map((name): [string, LogPart[]] => [name, []]));

  for (const part of parts.sort((left, right) => left.modifiedAt - right.modifiedAt)) {
    logs.get(part.log)?.push(part);
  }

  return { logs, named, followed, blocked };
}

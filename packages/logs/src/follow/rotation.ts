import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { FileAccess } from "../file-access.js";
import { inspectLogFile, type LogFile } from "../read/log-file.js";

const DATE = String.raw`[._-]{1,2}20\d\d[._-]?\d\d[._-]?\d\d(?:[T._-]\d+){0,5}`;
const DATED = new RegExp(DATE);

const ROTATION_AFFIXES = [
  /\.gz$/,
  new RegExp(String.raw`(?:${DATE}|-\d{10}|\.(?:\d{1,4}|old|bak|prev))$`),
  new RegExp(String.raw`(?:${DATE}|\.\d{1,3})(?=\.[a-z]+$)`),
];

/** The log that a file is part of: `app.log` for `app.log.2.gz` and for `app-2027-01-31.log`. */
export function logNameOf(path: string): string {
  return ROTATION_AFFIXES.reduce((name, affix) => name.replace(affix, ""), path);
}

export function isLiveName(path: string): boolean {
  return logNameOf(path) === path;
}

export function isDatedName(path: string): boolean {
  return DATED.test(path.slice(dirname(path).length));
}

/** A file of a log. `location` is its path with symlinks followed, which marks go by. */
export interface LogPart extends LogFile {
  location: string;
  log: string;
}

export function toLogPart(file: LogFile, access: FileAccess): LogPart {
  const location = access.locate(file.realPath).path;

  return { ...file, location, log: logNameOf(location) };
}

/** The readable files of these logs, other than those at the `known` locations. */
export async function findOtherParts(
  logs: ReadonlySet<string>,
  known: ReadonlySet<string>,
  access: FileAccess,
): Promise<LogPart[]> {
  const parts: LogPart[] = [];

  // Nobody asked for these files by name. If one that matters is out of reach, a gap says so.
  async function listFolder(folder: string): Promise<string[]> {
    return readdir(access.locate(folder).realPath);
  }

  async function inspect(path: string): Promise<LogPart> {
    return toLogPart(await inspectLogFile(access.locate(path)), access);
  }

  for (const folder of new Set([...logs].map((log) => dirname(log)))) {
    for (const name of await listFolder(folder).catch(() => [])) {
      const path = join(folder, name);
      const isWanted = logs.has(logNameOf(path)) && !known.has(path);
      const part = isWanted ? await inspect(path).catch(() => undefined) : undefined;

      if (part?.location === path) {
        parts.push(part);
      }
    }
  }

  return parts;
}

/** Whether its writer has moved on, so that an unfinished last line will stay that way. */
export function isSuperseded(part: LogPart, siblings: readonly LogPart[]): boolean {
  const isSuccessor = ({ location, bytes, modifiedAt, isGzip }: LogPart): boolean =>
    bytes > 0 && !isGzip && (isLiveName(location) || modifiedAt > part.modifiedAt);

  return part.isGzip || (!isLiveName(part.location) && siblings.some(isSuccessor));
}

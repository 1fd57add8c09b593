import type { FileAccess, LogPath } from "../file-access.js";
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

/** `expected` are logs that the patterns name, even if rotation has left them no live file. */
export async function surveyLogs(
  files: readonly LogPath[],
  expected: readonly string[],
  access: FileAccess,
  scan: Scan,
): Promise<Survey> {
  const named = new Set<LogPart>();
  const followed = new Set(expected);
  const blocked = new Set<string>();

  for (const file of files) {
    const inspected = await scan.inspect(file);
    const part = inspected && toLogPart(inspected, access);

    if (!part) {
      blocked.add(logNameOf(access.locate(file.realPath).path));
      continue;
    }

    named.add(part);

    if (isLiveName(part.path)) {
      followed.add(part.log);
    }
  }

  const names = new Set([...followed, ...[...named].map(({ log }) => log)]);
  const locations = new Set([...named].map(({ location }) => location));
  const parts = [...named, ...(await findOtherParts(names, locations, access))];
  const logs = new Map([...names].map((name): [string, LogPart[]] => [name, []]));

  for (const part of parts.sort((left, right) => left.modifiedAt - right.modifiedAt)) {
    logs.get(part.log)?.push(part);
  }

  return { logs, named, followed, blocked };
}

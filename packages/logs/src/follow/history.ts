import type { FileAccess, LogPath } from "../file-access.js";
import { contentBytesOf } from "../read/log-file.js";
import type { Scan } from "../scan.js";
import { isTwin } from "./marks.js";
import type { LogPart } from "./rotation.js";
import { surveyLogs } from "./survey.js";

const MAX_HISTORY_BYTES = 128 * 1024 * 1024;

interface SizedLog {
  /** Newest first. */
  parts: { part: LogPart; bytes: number }[];
  bytes: number;
}

async function sizeUp(siblings: readonly LogPart[], startTime: number): Promise<SizedLog> {
  const log: SizedLog = { parts: [], bytes: 0 };

  // Where even the newest file seems too old, as in a replay, only the entries can tell.
  const areTimesTrue = (siblings.at(-1)?.modifiedAt ?? 0) >= startTime;

  for (const part of siblings.toReversed()) {
    const isTooOld = areTimesTrue && part.modifiedAt < startTime;

    if (!isTooOld && !(await isTwin(part, siblings))) {
      const bytes = await contentBytesOf(part);

      log.parts.push({ part, bytes });
      log.bytes += bytes;
    }
  }

  return log;
}

/** Reads the newest `maxBytes` of a log, oldest file first. Gives the earliest time it met. */
async function readNewest(
  log: SizedLog,
  maxBytes: number,
  startTime: number | undefined,
  scan: Scan,
): Promise<number> {
  let toSkip = Math.max(0, log.bytes - maxBytes);
  let earliest = Number.POSITIVE_INFINITY;

  for (const { part, bytes } of log.parts.toReversed()) {
    if (toSkip === 0 || toSkip < bytes) {
      const span = { start: toSkip, startsMidLine: toSkip > 0, takesUnfinishedLine: true };
      const { firstTime } = await scan.read(part, span, startTime);

      earliest = Math.min(earliest, firstTime ?? earliest);
    }

    toSkip = Math.max(0, toSkip - bytes);
  }

  return earliest;
}

/**
 * Reads logs with their rotated files, sharing a fixed size fairly among them. If one had to be
 * cut, it gives the time from which all were read.
 */
export async function readHistory(
  files: readonly LogPath[],
  access: FileAccess,
  startTime: number | undefined,
  scan: Scan,
): Promise<number | undefined> {
  const survey = await surveyLogs(files, [], access, scan);
  const logs: SizedLog[] = [];

  for (const siblings of survey.logs.values()) {
    logs.push(await sizeUp(siblings, startTime ?? 0));
  }

  let room = MAX_HISTORY_BYTES;
  let completeFrom = startTime ?? 0;

  for (const [index, log] of logs.sort((left, right) => left.bytes - right.bytes).entries()) {
    const share = Math.floor(room / (logs.length - index));
    const earliest = await readNewest(log, share, startTime, scan);

    if (log.bytes > share && Number.isFinite(earliest)) {
      completeFrom = Math.max(completeFrom, earliest);
    }

    room -= Math.min(log.bytes, share);
  }

  return completeFrom > (startTime ?? 0) ? completeFrom : undefined;
}

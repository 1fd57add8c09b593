import type { ReadResult } from "@watch/logs";
import type { Sources } from "../check.js";
import { isToolLog, logPatterns } from "./find-logs.js";

export type Logs = ReadResult & Required<Pick<ReadResult, "buckets">>;

async function read({ call, settings }: Sources, span: object): Promise<Logs> {
  const {
    groups,
    files,
    buckets = [],
    ...logs
  } = await call<ReadResult>("logs", {
    glob: logPatterns(settings),
    ...span,
    measure: true,
    ignore: settings.ignore,
  });

  return {
    ...logs,
    buckets,
    files: files.filter((path) => !isToolLog(path, settings)),
    groups: groups.filter(({ path }) => !isToolLog(path, settings)),
  };
}

/** For `shared`: all that was logged since the last run, less what the owner ignores. */
export function readLogs(sources: Sources): Promise<Logs> {
  return read(sources, { since: "last_run" });
}

/** For `shared`: the last 14 days, rotated files included, from where all logs are whole. */
export async function readHistory(sources: Sources): Promise<Logs> {
  const logs = await read(sources, { since: "14d", rotated: true });
  const wholeSince = logs.complete_from ? Date.parse(logs.complete_from) : 0;

  return { ...logs, buckets: logs.buckets.filter(({ at }) => at >= wholeSince) };
}

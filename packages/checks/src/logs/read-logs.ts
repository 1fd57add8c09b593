import type { ReadResult } from "@watch/logs";
import type { Sources } from "../check.js";
import { isToolLog, logPatterns } from "./find-logs.js";

export type Logs = ReadResult & Required<Pick<ReadResult, "buckets">>;

/** For `shared`: all that was logged since the last run, less what the owner ignores. */
export async function readLogs({ call, settings }: Sources): Promise<Logs> {
  const {
    groups,
    files,
    buckets = [],
    ...logs
  } = await call<ReadResult>("logs", {
    glob: logPatterns(settings),
    since: "last_run",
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

import { basename } from "node:path";
import type { CheckSettings } from "../settings.js";

const LOG_NAMES = ["*.log", "*.log[.-][0-9]*", "*.log.gz"];
const OTHER_NAMES_IN_LOG_FOLDERS = "{*.jsonl,*.out,*.err,*_log,syslog,messages}";
const LOG_FOLDERS = ["log", "logs", "storage/logs", "var/log", "var/logs", "tmp/logs"];

/** These record the work of a developer or of a monitor, not the application's. */
const TOOL_LOGS = ["log/test.log", "pm-debug.log", "yarn-error.log", "watchd.log", "logs/watchman"];

type LogSettings = Pick<CheckSettings, "logs" | "extraRoots">;

export function namedLogs({ logs }: LogSettings): readonly string[] {
  return logs === "off" ? [] : logs;
}

/** The owner's own, or else the usual places. */
export function logPatterns(settings: LogSettings): readonly string[] {
  const names = [...LOG_NAMES, OTHER_NAMES_IN_LOG_FOLDERS];
  const inFolders = [...LOG_FOLDERS, ...settings.extraRoots].flatMap((folder) =>
    names.map((name) => `${folder}/**/${name}`),
  );

  return namedLogs(settings).length > 0 ? namedLogs(settings) : [...LOG_NAMES, ...inFolders];
}

export function isToolLog(path: string, settings: LogSettings): boolean {
  return namedLogs(settings).length === 0 && TOOL_LOGS.some((name) => path.includes(name));
}

/** The fixed start of each pattern, such as `storage/logs`, with whether a log was found there. */
export function logPlaces(settings: LogSettings, files: readonly string[]): Map<string, boolean> {
  const places = logPatterns(settings)
    .map((pattern) => pattern.replace(/^\.\/|(^|\/)[^/]*[*?[{].*|\/$/g, ""))
    .filter((place) => place !== "");

  return new Map(
    places.map((place) => [place, files.some((file) => `${file}/`.startsWith(`${place}/`))]),
  );
}

/** The files that the owner named and that are not there, while others are. */
export function missingLogs(settings: LogSettings, files: readonly string[]): string[] {
  const names = new Set(files.flatMap((file) => file.split("/")));

  return namedLogs(settings).filter(
    (path) => files.length > 0 && !/[*?[{:]/.test(path) && !names.has(basename(path)),
  );
}

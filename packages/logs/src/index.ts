export type { FileAccess, LogPath, Problem } from "./file-access.js";
export type { CursorOptions } from "./follow/last-run.js";
export type { Group } from "./group/groups.js";
export type { Level } from "./levels.js";
export { LogError } from "./log-error.js";
export {
  LogReader,
  type LogReaderOptions,
  type ReadRequest,
  type ReadResult,
} from "./log-reader.js";

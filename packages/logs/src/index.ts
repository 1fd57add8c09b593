export type { FileAccess, LogPath, Problem } from "./file-access.js";
export type { Group } from "./group/describe.js";
export type { Level } from "./levels.js";
export { LogError } from "./log-error.js";
export {
  type Coverage,
  type CursorOptions,
  type EntriesResult,
  LogReader,
  type LogReaderOptions,
  type ReadRequest,
  type ReadResult,
} from "./log-reader.js";
export type { Bucket, KindCounts } from "./measure/buckets.js";
export { type Durations, percentileOf } from "./measure/durations.js";
export type { LoginCounts } from "./measure/login-counts.js";
export type { RouteCounts } from "./measure/merge-logs.js";
export type { LogEntry } from "./newest-entries.js";
export type { Unreadable } from "./scan.js";
export { isStream } from "./streams/streams.js";

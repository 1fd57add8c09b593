import type { Level } from "../levels.js";
import type { Role } from "./roles.js";

/** A request that a server answered. */
export interface Request {
  /** "" when the client sent no valid request. */
  method: string;
  /** As the client wrote it, query included. */
  path: string;
  status: number;
  client: string | undefined;
  durationMs: number | undefined;
}

/** One line, with its header taken apart. */
export interface ParsedLine {
  /** `none` for a line with no timestamp or level, `record` for one made of fields. */
  header: "none" | "text" | "record";
  /** The time as written. */
  stamp: string | undefined;
  /** Only a level that the line states. */
  statedLevel: Level | undefined;
  /** The program or logger that wrote it, or "". */
  source: string;
  /** "" for an access line, which tells of its request and nothing else. */
  message: string;
  request?: Request;
}

/** Stands for every line of one shape, so the numbers in its stamp and message are examples. */
export interface Line extends ParsedLine {
  level: Level;
  role: Role;
  /** How many entries it stands for, where syslog has folded them into one line. */
  repeats: number;
  /** It tells of the start or the end of a request, and another line tells the rest. */
  isHalfOfRequest: boolean;
  /** Grouping notes here the kind of the entries that this line makes up alone. */
  kind: { key: string; template: string } | undefined;
}

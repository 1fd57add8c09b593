import type { Level } from "../levels.js";

/** One line, with its header taken apart. */
export interface Line {
  /** `none` for a line with no timestamp or level, `record` for JSON and logfmt. */
  header: "none" | "text" | "record";
  /** Epoch milliseconds. */
  time: number | undefined;
  /** Only a level that the line states. */
  level: Level | undefined;
  /** The program or logger that wrote it, or "". */
  source: string;
  message: string;
}

import type { Level } from "../levels.js";
import type { Role } from "./roles.js";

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
  message: string;
}

/** Stands for every line of one shape, so the numbers in its stamp and message are examples. */
export interface Line extends ParsedLine {
  /** Stated, or else judged by its wording. */
  level: Level;
  role: Role;
}

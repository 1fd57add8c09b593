import { type Level, rankOf } from "../levels.js";
import { isLibraryFrame } from "./frames.js";
import type { Line } from "./line.js";
import type { RawText } from "./line-parser.js";
import { isException, isFragment } from "./roles.js";
import { trueLevelOf, withoutNoise } from "./true-level.js";

/** An entry's text takes no more library frames, and then no more lines, once it is this long. */
const MAX_BYTES_WITH_LIBRARY_FRAMES = 1000;
const MAX_RAW_BYTES = 6000;

const SLOW_QUERY_PREAMBLE = /^(?:#|SET timestamp=|use \S+;$)/;

/** Spring Boot logs an empty line, then this in a banner, and then the reason. */
const SPRING_FAILURE = "APPLICATION FAILED TO START";

/** A message with its stack trace or other following lines. */
export interface Entry {
  head: Line;
  /** The line of its trace that names the innermost exception. */
  cause: Line | undefined;
  level: Level;
  /** More than one where syslog has folded repeats. */
  count: number;
  lineNumber: number;
  time: number | undefined;
  /** Its first lines. */
  raw: RawText;
  /** The line of its cause, or else its first. */
  rawPoint: RawText;
}

interface OpenEntry extends Entry {
  /** `traceback` lasts from Python's heading to the exception that ends it. */
  trace: "none" | "traceback" | "chained" | "frames";
  isInLibrary: boolean;
}

/** Whether a trace that starts here explains the entry, and is no crash of its own. */
function awaitsTrace({ head, trace, cause }: OpenEntry): boolean {
  const isBare = trace === "none" && !cause && head.header !== "record";
  const isTrouble = head.statedLevel
    ? rankOf(head.statedLevel) >= rankOf("warning")
    : rankOf(head.level) >= rankOf("error");

  return trace === "chained" || (isBare && isTrouble);
}

function isCauseOf(open: OpenEntry, { role, header, message }: Line): boolean {
  if (role === "causedBy") {
    return true;
  }

  if (open.trace === "traceback") {
    return isException(role) || (role === "prose" && header === "none");
  }

  if (open.head.role === "panic" || open.head.role === "slowQuery") {
    return !open.cause && header === "none" && !SLOW_QUERY_PREAMBLE.test(message);
  }

  if (open.head.message === SPRING_FAILURE) {
    return !open.cause && header === "none" && message.includes(" ");
  }

  const isRelated =
    role === "qualifiedException" ||
    role === "indentedException" ||
    (role === "exception" && (open.time !== undefined || open.head.header === "text"));

  return isRelated && awaitsTrace(open) && !isException(open.head.role);
}

/** Where entries carry a time, a line without one goes on with the message above it. */
function isMoreProse({ head, trace }: OpenEntry, line: Line): boolean {
  // Syslog and container runtimes put a header on every line, and its gap hides any indentation.
  if (line.header !== "none") {
    return trace === "traceback" && head.statedLevel === undefined;
  }

  const isUnder = head.header === "text" && head.stamp !== undefined && trace === "none";

  return isUnder && rankOf(line.level) <= rankOf(head.level);
}

/** The state of the entry's trace once the line has joined it. Absent if it does not belong. */
function traceAfter(open: OpenEntry, line: Line): OpenEntry["trace"] | undefined {
  const { trace } = open;

  if (open.head.role === "slowQuery") {
    return line.role === "slowQuery" && open.cause ? undefined : trace;
  }

  switch (line.role) {
    case "traceback":
      return awaitsTrace(open) ? "traceback" : undefined;
    case "chained":
      return "chained";
    case "frame":
      return trace === "traceback" ? trace : "frames";
    case "detail":
      return trace;
    case "indentedException":
      return trace === "none" && rankOf(open.level) < rankOf("warning") ? undefined : trace;
    case "exception":
    case "qualifiedException":
    case "panic":
    case "slowQuery":
      return undefined;
    default:
      return (line.role === "filler" && trace !== "none") || isMoreProse(open, line)
        ? trace
        : undefined;
  }
}

function standsAlone({ head }: OpenEntry, line: Line): boolean {
  const isFrameOfIt = line.role === "frame" && line.statedLevel === head.statedLevel;
  const isFromElsewhere = line.source !== "" && line.source !== head.source;

  return (line.statedLevel !== undefined && !isFrameOfIt) || isFromElsewhere;
}

function append(open: OpenEntry, { role, message }: Line, raw: RawText): void {
  const { length } = open.raw;

  if (role !== "detail" && length < MAX_RAW_BYTES) {
    open.isInLibrary =
      role === "frame" && length > MAX_BYTES_WITH_LIBRARY_FRAMES && isLibraryFrame(message);
  }

  open.raw += length < MAX_RAW_BYTES && !open.isInLibrary ? `\n${raw}` : "";
}

/** Takes the line into the entry, if that is where it belongs. */
function absorb(open: OpenEntry, line: Line, raw: RawText): boolean {
  if (standsAlone(open, line)) {
    return false;
  }

  // .NET writes the header on one line, and the message on the next.
  const isMessage =
    open.head.role === "blank" &&
    !open.cause &&
    (line.role === "detail" || line.message === SPRING_FAILURE);

  if (isMessage) {
    open.head = { ...open.head, message: line.message.trim(), role: "prose", kind: undefined };
    open.level = trueLevelOf(open.level, open.head.source, open.head.message);
    append(open, line, raw);

    return true;
  }

  const isCause = isCauseOf(open, line);
  const trace = isCause ? "frames" : traceAfter(open, line);

  if (!trace) {
    return false;
  }

  if (isCause) {
    open.cause = line;
    open.rawPoint = raw;
    open.level = withoutNoise(open.level, line.message);
  }

  open.trace = trace;
  append(open, line, raw);

  return true;
}

/** Joins the lines of one file into entries. */
export class EntryJoiner {
  #open: OpenEntry | undefined;

  /** With `resumes`, lines that continue an entry from before the start are passed over. */
  constructor(
    private readonly onEntry: (entry: Entry) => void,
    private readonly resumes: boolean,
  ) {}

  add(line: Line, time: number | undefined, raw: RawText, lineNumber: number): void {
    const open = this.#open;

    if (line.role === "blank" && line.header === "none") {
      return;
    }

    if (open && line.role === "repeat") {
      this.finish();
      this.#open = { ...open, count: line.repeats, time, lineNumber };

      return;
    }

    const isContinuation = open
      ? absorb(open, line, raw)
      : this.resumes && line.statedLevel === undefined && isFragment(line.role);

    if (!isContinuation) {
      this.finish();
      this.#open = {
        head: line,
        cause: undefined,
        level: line.level,
        count: line.repeats,
        lineNumber,
        time,
        raw,
        rawPoint: raw,
        trace: line.role === "traceback" ? "traceback" : "none",
        isInLibrary: false,
      };
    }
  }

  finish(): void {
    if (this.#open) {
      this.onEntry(this.#open);
    }

    this.#open = undefined;
  }
}

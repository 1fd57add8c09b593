import { rankOf } from "../levels.js";
import type { Line } from "./line.js";
import type { RawText } from "./line-parser.js";
import { isException, isFragment } from "./roles.js";

/** An entry's text takes no more lines once it is this long. */
const MAX_RAW_BYTES = 2000;

/** A message with its stack trace or other following lines. */
export interface Entry {
  head: Line;
  /** The line of its trace that names the innermost exception. */
  cause: Line | undefined;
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
}

/** Whether a trace that starts here explains the entry, and is no crash of its own. */
function awaitsTrace({ head, trace, cause }: OpenEntry): boolean {
  const isBare = trace === "none" && !cause && head.header !== "record";

  return trace === "chained" || (isBare && rankOf(head.level) >= rankOf("warning"));
}

function isCauseOf(open: OpenEntry, { role, header }: Line): boolean {
  if (role === "causedBy") {
    return true;
  }

  if (open.trace === "traceback") {
    return isException(role) || (role === "prose" && header === "none");
  }

  const isRelated = role === "qualifiedException" || (isException(role) && open.time !== undefined);

  return isRelated && awaitsTrace(open) && !isException(open.head.role);
}

/** Where entries carry a time, a line without one goes on with the message above it. */
function isMoreProse({ head, time, trace }: OpenEntry, line: Line): boolean {
  // Syslog and container runtimes put a header on every line, and its gap hides any indentation.
  if (line.header !== "none") {
    return trace === "traceback" && head.statedLevel === undefined;
  }

  const isUnder = head.header === "text" && time !== undefined && trace === "none";

  return isUnder && line.stamp === undefined && rankOf(line.level) <= rankOf(head.level);
}

/** The state of the entry's trace once the line has joined it. Absent if it does not belong. */
function traceAfter(open: OpenEntry, line: Line): OpenEntry["trace"] | undefined {
  const { trace } = open;

  switch (line.role) {
    case "traceback":
      return awaitsTrace(open) ? "traceback" : undefined;
    case "chained":
      return "chained";
    case "frame":
      return trace === "traceback" ? trace : "frames";
    case "detail":
      return trace;
    case "exception":
    case "qualifiedException":
      return undefined;
    default:
      return (line.role === "filler" && trace !== "none") || isMoreProse(open, line)
        ? trace
        : undefined;
  }
}

/** Takes the line into the entry, if that is where it belongs. */
function absorb(open: OpenEntry, line: Line, raw: RawText): boolean {
  if (line.statedLevel !== undefined || (line.source !== "" && line.source !== open.head.source)) {
    return false;
  }

  const isCause = isCauseOf(open, line);
  const trace = isCause ? "frames" : traceAfter(open, line);

  if (!trace) {
    return false;
  }

  if (isCause) {
    open.cause = line;
    open.rawPoint = raw;
  }

  open.trace = trace;
  open.raw += open.raw.length < MAX_RAW_BYTES ? `\n${raw}` : "";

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

    const isContinuation = open
      ? absorb(open, line, raw)
      : this.resumes && line.statedLevel === undefined && isFragment(line.role);

    if (!isContinuation) {
      const trace = line.role === "traceback" ? "traceback" : "none";

      this.finish();
      this.#open = { head: line, cause: undefined, lineNumber, time, raw, rawPoint: raw, trace };
    }
  }

  finish(): void {
    if (this.#open) {
      this.onEntry(this.#open);
    }

    this.#open = undefined;
  }
}

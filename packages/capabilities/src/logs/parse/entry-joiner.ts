import { inferLevel, type Level, rankOf } from "../levels.js";
import type { Line } from "./line.js";
import type { LineParser } from "./line-parser.js";

/** An entry's `text` stops growing here. */
const MAX_TEXT_CHARS = 1000;

/** A message with its stack trace or other following lines. */
export interface Entry {
  lineNumber: number;
  time: number | undefined;
  level: Level;
  source: string;
  message: string;
  /** The innermost exception that its trace names, or "". */
  cause: string;
  /** Its first lines, as written. */
  text: string;
}

interface OpenEntry extends Entry {
  first: Line;
  /** `traceback` lasts from Python's heading to the exception that ends it. */
  trace: "none" | "traceback" | "chained" | "frames";
}

const INDENTED = /^[ \t]/;
const INDENTED_HEADER = /^ {1,8}(?:\[?\d|\[?[A-Z]{4})/;
const REQUEST_TAG = /^\[[\da-f-]{20,36}\] */;

const FRAME =
  /^(?:at \S+(?: \S+){0,3}[\d)]$|#\d+ |File ".*", line \d|(?:from )?\S+:\d+:in |\.\.\. \d+ (?:more|common)|goroutine \d+ \[|PHP +\d+\. |\[stacktrace\]|(?:PHP )?Stack trace:)/;
const TRACE_FILLER =
  /^(?:["\]})]+[ ,;]*(?:\[\] *)?$|[\w./-]+\.[\w.(*)]+\(.*\)$|created by |\[previous exception\]|Next \S+: )/;
const DETAIL = /^(?:\S+@\S+ )?(?:DETAIL|HINT|STATEMENT|CONTEXT|QUERY|LOCATION): /;
const CHAINED = /^(?:During handling of the above|The above exception was)/;
const TRACEBACK = "Traceback (most recent call last)";
const CAUSED_BY = "Caused by: ";

const QUALIFIED_EXCEPTION = /^(?:[\w$]+(?:[.\\]|::))+[A-Z][a-z][\w$]*(?::|$| \()/;
const EXCEPTION =
  /^(?:Uncaught |Exception in thread "[^"]*" )?[\w$.\\:]*(?:Error|Exception)(?::|$| [([])/;

function namesException(text: string): boolean {
  return EXCEPTION.test(text) || QUALIFIED_EXCEPTION.test(text);
}

/** Whether a trace that starts here explains the entry, and is no crash of its own. */
function awaitsTrace({ first, level, trace, cause }: OpenEntry): boolean {
  const isBare = trace === "none" && cause === "" && first.header !== "record";

  return trace === "chained" || (isBare && rankOf(level) >= rankOf("warning"));
}

/** Joins the lines of one file into entries. */
export class EntryJoiner {
  #open: OpenEntry | undefined;

  /** With `resumes`, lines that continue an entry from before the start are passed over. */
  constructor(
    private readonly parser: LineParser,
    private readonly onEntry: (entry: Entry) => void,
    private resumes: boolean,
  ) {}

  add(text: string, lineNumber: number): void {
    const line = this.#parse(text);
    const isBare = line.header === "none";
    const body = isBare ? line.message.replace(REQUEST_TAG, "") : line.message;

    if (isBare && body.trim() === "") {
      return;
    }

    const open = this.#open;

    if (open && this.#absorb(open, line, body, text)) {
      open.text += open.text.length < MAX_TEXT_CHARS ? `\n${text}` : "";
    } else if (!(this.resumes && line.level === undefined && isFragment(body))) {
      this.finish();
      this.#start(line, body, text, lineNumber);
    }
  }

  finish(): void {
    if (this.#open) {
      this.onEntry(this.#open);
    }

    this.#open = undefined;
  }

  #parse(text: string): Line {
    return INDENTED.test(text) && !INDENTED_HEADER.test(text)
      ? { header: "none", time: undefined, level: undefined, source: "", message: text }
      : this.parser.parse(text);
  }

  #start(first: Line, message: string, text: string, lineNumber: number): void {
    const isCrash = first.header === "none" && namesException(message);

    this.resumes = false;
    this.#open = {
      first,
      lineNumber,
      time: first.time,
      level: first.level ?? (isCrash ? "error" : inferLevel(message)),
      source: first.source,
      message,
      cause: "",
      text,
      trace: message.endsWith(`${TRACEBACK}:`) ? "traceback" : "none",
    };
  }

  /** Takes the line into the open entry, if that is where it belongs. */
  #absorb(open: OpenEntry, line: Line, body: string, text: string): boolean {
    if (line.header === "record") {
      return false;
    }

    // `Error: …` reads as a level, yet may be the exception of the entry above.
    if (line.level !== undefined) {
      return line.time === undefined && EXCEPTION.test(text) && absorbException(open, text);
    }

    // Syslog and container runtimes put a header on every line of a trace.
    if (line.source !== "" && line.source !== open.source) {
      return false;
    }

    return absorbTraceLine(open, line, body) ?? isMoreProse(open, line, body);
  }
}

function isFragment(body: string): boolean {
  return (
    INDENTED.test(body) ||
    FRAME.test(body) ||
    TRACE_FILLER.test(body) ||
    DETAIL.test(body) ||
    body.startsWith(CAUSED_BY)
  );
}

function absorbException(open: OpenEntry, exception: string): boolean {
  const isRelated = open.first.time !== undefined || QUALIFIED_EXCEPTION.test(exception);
  const follows = awaitsTrace(open) && isRelated && !namesException(open.message);

  if (open.trace !== "traceback" && !follows) {
    return false;
  }

  open.cause = exception;
  open.trace = "frames";

  return true;
}

/** Gives no answer for a line that is no part of a trace. */
function absorbTraceLine(open: OpenEntry, line: Line, body: string): boolean | undefined {
  if (body.startsWith(TRACEBACK)) {
    const belongs = awaitsTrace(open);

    open.trace = belongs ? "traceback" : open.trace;

    return belongs;
  }

  if (CHAINED.test(body)) {
    open.trace = "chained";

    return true;
  }

  if (body.startsWith(CAUSED_BY)) {
    open.cause = body.slice(CAUSED_BY.length);

    return true;
  }

  if (FRAME.test(body.trimStart())) {
    open.trace = open.trace === "traceback" ? "traceback" : "frames";

    return true;
  }

  if (
    INDENTED.test(body) ||
    DETAIL.test(body) ||
    (open.trace !== "none" && TRACE_FILLER.test(body))
  ) {
    return true;
  }

  const endsTraceback = open.trace === "traceback" && line.header === "none";

  if (endsTraceback || namesException(body)) {
    return absorbException(open, body);
  }

  return open.trace === "traceback" && open.first.level === undefined ? true : undefined;
}

/** Where entries carry a time, a line without one goes on with the message above it. */
function isMoreProse(open: OpenEntry, line: Line, body: string): boolean {
  const isUnder = open.first.header === "text" && open.time !== undefined && open.trace === "none";

  return (
    isUnder &&
    line.header === "none" &&
    line.time === undefined &&
    rankOf(inferLevel(body)) <= rankOf(open.level)
  );
}

import { type Level, levelNamed, levelOfSyslogSeverity } from "../levels.js";
import type { ParsedLine } from "./line.js";
import { TIMESTAMP } from "./timestamps.js";

// A header is a row of columns before the prose begins: a time, a host, a level, a logger and
// the like. These patterns describe kinds of column, so they fit formats that nobody listed.

const BRACKETED = String.raw`\[(?:[^[\]]|\[[^[\]]{0,80}\]){0,200}\]`;
const NOT_PROSE = String.raw`(?![A-Za-z]*[a-z][:,]? )[^\s"]{1,80}`;
const HOST_AFTER_DATE = String.raw`(?<=\d{4}.\d\d.\d\d )[a-z]+`;
const COMMON_LEVEL = "trace|debug|info|notice|warn|warning|error|err|crit|critical|fatal|panic";
const LOUD_LEVEL = `${COMMON_LEVEL.toUpperCase()}|SEVERE|FAILURE|ALERT|EMERG|EMERGENCY|FINE|FINER|FINEST|VERBOSE|DBG|INF|WRN|FTL|VRB`;

const LEADING_STAMP = new RegExp(String.raw`^\[?(${TIMESTAMP})\]?`);
const LATER_STAMP = new RegExp(
  String.raw`^ {0,8}(?:<\d{1,3}>(?:1 )?|[\w.-]{1,60} +\| +|(?:${COMMON_LEVEL}):? +)?` +
    String.raw`(?:(?:${NOT_PROSE}|${HOST_AFTER_DATE}) +){0,5}?(?:[A-Z]{0,8}\[)?(${TIMESTAMP})\]?`,
);
const EPOCH_STAMP = /^(?:\d+ (?:\S+ ){1,4}?|[A-Z-]+ |\[)?(1\d{9}(?:\d{3}|\.\d+)?)\]?(?=[ |:,])/;
const CLOCK_ONLY = /^\[?\d\d:\d\d:\d\d(?:[.,]\d+)?\]?/;
const HAS_CLOCK = /\d[:.]\d\d[:.]\d|\d:\d\d/;

/** Reads as a level, but is JavaScript's exception class, and may belong to the entry above. */
const PLAIN_EXCEPTION = "Error: ";
const PRIORITY = /^<(\d{1,3})>/;

const BSD_DATE = /^[A-Z][a-z]{2} +\d\d?$/;
const BSD_PROGRAM = / \S+ ([^\s:[]{1,100}(?: [\w.]+){0,3}?)(?:\[\d+\](?: \([^)]*\))?)?:(?: |$)/y;
const ISO_PROGRAM = / [a-z\d][\w.-]* ([\w./()@-]+(?=\[)|kernel)(?:\[\d+\])?: /y;
const CONTAINER_STREAM = / (?:std(?:out|err) [FP]|(?:heroku|app)\[[\w.]+\]:) /y;

/** Each captures a level's name. The first that matches wins. */
const LEVEL_COLUMNS = [
  String.raw`(?:\w+\.)?(${LOUD_LEVEL})(?![\w=.-])`,
  String.raw`(?:\[\d+\])?[[<(] ?(?:\w*:)?([A-Za-z]{1,11}) *[\]>)]`,
  String.raw`(?:PHP (?:Parse |Recoverable )?|[a-z\d]+\.)?([A-Za-z]{3,11})(?: error)?(?::|\t| {2}| ?\|| - )`,
  `(${COMMON_LEVEL}) `,
  String.raw`([DIWEF])\d? +[A-Z_-]+ +(?=\[)`,
  String.raw`(?:\d+ +\d+ )([VDIWEF]) |([VDIWEF])/(?=[\w.]+ *[(:])`,
].map((column) => new RegExp(String.raw`[\s|,:-]*(?:${column})`, "y"));

const COLUMN = String.raw`(?:${BRACKETED}|(?![A-Za-z]*[a-z][\s|])[^\s|:[]{1,80})[\s|:]+`;
const LATER_LEVEL = new RegExp(
  String.raw`[\s|]*(?:${COLUMN}){0,6}?(?:(?![Uu]ser |for )([A-Za-z]*[a-z])[\s|]+(?:${COLUMN})??)??` +
    String.raw`(?:(${LOUD_LEVEL}|LOG(?=:| \[))(?![\w=.-])|\[(${LOUD_LEVEL}|${COMMON_LEVEL}|Warning|Note) *\])`,
  "y",
);
const LEVEL_BEFORE_STAMP = new RegExp(
  String.raw`\b(${LOUD_LEVEL})\b|^\[?(${COMMON_LEVEL})\b|^([IWEF])\d{4} `,
);

/** Captures a bracketed name or a logger's name, where the column is one. */
const TRAILING_COLUMN = new RegExp(
  String.raw`[\s|:,-]*(?:UTC(?= -)|\[([A-Za-z][A-Za-z_.-]*(?:(?: \d+)? [A-Za-z]+)*)\]|${BRACKETED}|\d[\d#]*(?=:| ?\|| +--)|` +
    String.raw`([A-Za-z][\w$]*(?:\.[\w$]+)+(?= *:| \[)|[A-Za-z][\w$.]*(?= ?\|| +- ))(?<!Error|Exception))`,
  "y",
);
const SEPARATORS = /[\s|:,-]*/y;
const MAX_TRAILING_COLUMNS = 8;
const MAX_HEADER_CHARS = 400;

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;

  return pattern.exec(text);
}

/** Each `read` step takes its columns into `line`, and returns the index after them. */
function readStamp(text: string, line: ParsedLine): number {
  const leading = LEADING_STAMP.exec(text);
  const stamp = leading ?? (HAS_CLOCK.test(text) ? LATER_STAMP.exec(text) : null);

  if (!stamp) {
    const rough = EPOCH_STAMP.exec(text) ?? CLOCK_ONLY.exec(text);

    line.stamp = rough?.[1];

    return rough?.[0].length ?? 0;
  }

  line.stamp = stamp[1];

  const date = stamp[2] ?? "";
  const end = stamp[0].length;

  if (!leading || date.length === "E0115".length) {
    line.statedLevel = levelBeforeStamp(stamp[0]);
  }

  const program =
    matchAt(BSD_DATE.test(date) ? BSD_PROGRAM : ISO_PROGRAM, text, end) ??
    matchAt(CONTAINER_STREAM, text, end);

  if (!program || matchLevel(text, end)) {
    return end;
  }

  line.source = program[1] ?? "";

  return end + program[0].length;
}

function levelBeforeStamp(start: string): Level | undefined {
  const priority = PRIORITY.exec(start);
  const named = LEVEL_BEFORE_STAMP.exec(start);

  return priority
    ? levelOfSyslogSeverity(Number(priority[1]) % 8)
    : levelNamed(named?.[1] ?? named?.[2] ?? named?.[3] ?? "");
}

function matchLevel(text: string, index: number): { level: Level; end: number } | undefined {
  for (const column of LEVEL_COLUMNS) {
    const match = matchAt(column, text, index);
    const level = match && levelNamed(match[1] ?? match[2] ?? "");

    if (level) {
      return { level, end: column.lastIndex };
    }
  }

  return undefined;
}

function readLevel(text: string, line: ParsedLine, index: number): number {
  const next = matchLevel(text, index);

  if (next) {
    line.statedLevel = next.level;

    return next.end;
  }

  const later = matchAt(LATER_LEVEL, text, index);

  if (!later) {
    return index;
  }

  line.statedLevel = levelNamed(later[2] ?? later[3] ?? "");
  line.source ||= later[1] ?? "";

  return LATER_LEVEL.lastIndex;
}

function readTrailingColumns(text: string, line: ParsedLine, start: number): number {
  let index = start;
  let tag = "";

  for (let count = 0; count < MAX_TRAILING_COLUMNS; count += 1) {
    const column = matchAt(TRAILING_COLUMN, text, index);

    if (!column || TRAILING_COLUMN.lastIndex === text.length) {
      break;
    }

    index = TRAILING_COLUMN.lastIndex;
    tag = column[1] ?? tag;
    line.source ||= column[2] ?? "";
  }

  // `main` names a thread, and the same error may come from another.
  line.source ||= tag === "main" ? "" : tag;
  matchAt(SEPARATORS, text, index);

  return SEPARATORS.lastIndex;
}

export function bareLine(message: string): ParsedLine {
  return { header: "none", stamp: undefined, statedLevel: undefined, source: "", message };
}

export function parseTextLine(text: string): ParsedLine {
  const line = bareLine(text);
  const start = text.slice(0, MAX_HEADER_CHARS);
  const stampEnd = readStamp(start, line);
  const isCrash = text.startsWith(PLAIN_EXCEPTION, stampEnd);
  const headerEnd = isCrash ? stampEnd : readLevel(start, line, stampEnd);

  if (headerEnd > 0) {
    line.header = "text";
    line.message = text.slice(readTrailingColumns(start, line, headerEnd));
  }

  return line;
}

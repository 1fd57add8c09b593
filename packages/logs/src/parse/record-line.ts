import {
  inferLevel,
  type Level,
  levelNamed,
  levelOfHttpStatus,
  levelOfSyslogSeverity,
} from "../levels.js";
import type { ParsedLine } from "./line.js";

export type Fields = Record<string, unknown>;

const TIME_FIELDS = ["time", "timestamp", "@timestamp", "ts", "datetime", "asctime", "date", "@t"];
const MESSAGE_FIELDS = ["msg", "message", "event", "@mt", "@m", "short_message", "MESSAGE", "log"];
const SOURCE_FIELDS = ["logger", "logger_name", "SYSLOG_IDENTIFIER"];
const ERROR_FIELDS = ["err", "error", "exception", "exc_info", "stack_trace", "stack", "reason"];
const LEVEL_FIELDS = [
  "level_name",
  "level",
  "severity",
  "levelname",
  "lvl",
  "log.level",
  "loglevel",
  "@l",
  "PRIORITY",
];

const LOGFMT_START = /^[\w.]+=(?:"[^"]*"|\S*) +[\w.]+=/;
const LOGFMT_PAIR = /(?<![\w.])([\w.]+)=(?:"((?:[^"\\]|\\.){0,4000})"|(\S*))/g;
const JSON_PAIR = /"([\w.@]+)": ?(?:"((?:[^"\\]|\\.){0,4000})"|(\d+))/g;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

function firstOf(fields: Fields, names: readonly string[]): unknown {
  for (const name of names) {
    const value = fields[name];

    if (value !== undefined && value !== null && value !== "") {
      return value;
    }
  }

  return undefined;
}

function textOf(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function pairsOf(text: string, pair: RegExp): Fields {
  const pairs = Array.from(text.matchAll(pair), ([, name, quoted, bare]) => [name, quoted ?? bare]);

  return Object.fromEntries(pairs.reverse());
}

/** The fields of a JSON or logfmt line. Those of broken or cut JSON are picked out singly. */
export function fieldsOf(text: string): Fields | undefined {
  if (text.startsWith('{"') || text.startsWith('{ "')) {
    try {
      return JSON.parse(text);
    } catch {
      return pairsOf(text, JSON_PAIR);
    }
  }

  const fields = LOGFMT_START.test(text) ? pairsOf(text, LOGFMT_PAIR) : undefined;

  return fields && firstOf(fields, [...LEVEL_FIELDS, "msg"]) ? fields : undefined;
}

/** Numbers are on the scale of syslog (0 to 7), pino (10 to 60) or Monolog (100 to 600). */
function levelOf(value: unknown): Level | undefined {
  const named = typeof value === "string" ? levelNamed(value) : undefined;
  const number = Number(value);

  if (named || Number.isNaN(number)) {
    return named;
  }

  if (number < 10) {
    return levelOfSyslogSeverity(number);
  }

  const step = Math.floor(number < 100 ? number / 10 - 2 : number / 100 - 1);

  return (["debug", "info", "warning", "error"] as const)[Math.max(step, 0)] ?? "fatal";
}

/** An attached error in one line: its kind and its message. */
function describeError(error: unknown): string {
  if (isFields(error)) {
    const kind = textOf(firstOf(error, ["type", "name", "class", "kind", "code"]));

    return [kind, textOf(error.message)].filter(Boolean).join(": ");
  }

  const lines = textOf(error).trim().split("\n");

  return (lines[0]?.startsWith("Traceback") ? lines.at(-1) : lines[0]) ?? "";
}

export function parseRecord(fields: Fields, text: string): ParsedLine {
  const context = isFields(fields.context) ? fields.context : undefined;
  const attached = firstOf(fields, ERROR_FIELDS) ?? (context && firstOf(context, ERROR_FIELDS));
  const error = attached ? describeError(attached) : "";
  const said = textOf(firstOf(fields, MESSAGE_FIELDS)).split("\n", 1)[0] ?? "";
  const message = said && !said.includes(error) ? `${said}: ${error}` : said || error;

  const stated = levelOf(
    firstOf(fields, LEVEL_FIELDS) ?? (isFields(fields.log) ? fields.log.level : undefined),
  );
  const time = firstOf(fields, TIME_FIELDS);
  const status = Number(fields.status);

  return {
    header: "record",
    stamp: typeof time === "number" || typeof time === "string" ? String(time) : undefined,
    statedLevel:
      stated ?? (status ? levelOfHttpStatus(status) : inferLevel(error ? "error" : message)),
    source: textOf(firstOf(fields, SOURCE_FIELDS)),
    message: message || text,
  };
}

import {
  type Level,
  levelNamed,
  levelOfHttpStatus,
  levelOfSyslogSeverity,
  rankOf,
  worseOf,
} from "../levels.js";
import { FieldIndex, type Fields, isFields, textOf } from "./fields.js";
import type { ParsedLine, Request } from "./line.js";
import { requestInRecord, statusIn } from "./record-request.js";
import { SERVLET_PREFIX } from "./scraps.js";
import { accessLine } from "./text-request.js";
import { inferLevel } from "./wording.js";

const names = (list: string): string[] => list.split(" ");

const TIME = names(
  "time timestamp @timestamp ts datetime asctime date @t t timeiso8601 timelocal startutc starttime timemillis instant realtimetimestamp eventtime msec",
);
const MESSAGE = names(
  "msg message event @mt @m shortmessage messagetemplate renderedmessage log body textpayload",
);
const SOURCE = names("logger loggername syslogidentifier");
const ERROR = names(
  "err error exception @x excinfo thrown errmsg errormessage errorstr stacktrace stack",
);
const LEVEL = names(
  "levelname level severity severitytext errorseverity lvl loglevel @l @level s at priority",
);

const NO_ERROR = /^(?:<nil>|nil|null|none|false|-)$/i;
const ABOUT_THE_REQUEST = /^$|request|response|access|http|complete|served|^(?:[A-Z]{3,7} )?\//i;
const ONLY_THE_STATUS = /failed with status code \d+$/;
const MAX_SHOWN_FIELDS = 8;

/** Numbers are on the scale of syslog (0 to 7), pino (10 to 60) or Monolog (100 to 600). */
function levelOfNumber(number: number): Level {
  const step = Math.floor(number < 100 ? number / 10 - 2 : number / 100 - 1);

  return number < 10
    ? levelOfSyslogSeverity(number)
    : ((["debug", "info", "warning", "error"] as const)[Math.max(step, 0)] ?? "fatal");
}

/** A number counts only at the top, and a priority only as journald writes it: in quotes. */
function readLevel(value: unknown, name: string, depth: number): Level | undefined {
  const text = isFields(value) ? textOf(value.name) : String(value);
  const [, base = "", offset] = /^([A-Za-z]+)\d?(?:([+-]\d+))?$/.exec(text) ?? [];
  const named = levelNamed(base);

  if (named) {
    return named === "error" && Number(offset) >= 4 ? "fatal" : named;
  }

  const isScale = name === "priority" ? typeof value === "string" : name.length > 2;

  return depth === 0 && isScale && /^\d+$/.test(text) ? levelOfNumber(Number(text)) : undefined;
}

function readStamp(value: unknown): string | undefined {
  const time = isFields(value)
    ? (value.$date ?? value.repr ?? value.date ?? value.epochSecond ?? value.seconds)
    : value;

  return /^\d{10}|\d:\d\d/.test(String(time)) ? String(time) : undefined;
}

/** The line of a text that says most: its first, or the last of a Python trace. */
function pointOf(text: string): string {
  const lines = text.trim().split("\n");

  return (lines[0]?.startsWith("Traceback") ? lines.at(-1) : lines[0]) ?? "";
}

/** An attached error in one line: its kind and its message. */
function describeError(error: unknown): string | undefined {
  if (!isFields(error)) {
    return NO_ERROR.test(textOf(error)) ? undefined : pointOf(textOf(error)) || undefined;
  }

  const fields = new FieldIndex(error);
  const kind = fields.text(names("type name class kind codename code exceptionclass"));
  const message = fields.text(names("message errmsg value exceptionmessage"));

  return [kind, message].filter(Boolean).join(": ") || undefined;
}

/** For a record with no message: its other plain fields, as `name=value`. */
function summaryOf(record: Fields, stamp: string | undefined): string {
  return Object.entries(record)
    .filter(([, value]) => typeof value !== "object" && String(value) !== stamp)
    .filter(([name]) => !LEVEL.includes(name.toLowerCase()))
    .slice(0, MAX_SHOWN_FIELDS)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
}

/** Whether the record says nothing beyond its request. */
function isAccessRecord({ status }: Request, said: string, error: string, level: Level): boolean {
  const isRefusal = levelOfHttpStatus(status) === "warning";

  return (
    (error === "" || isRefusal || ONLY_THE_STATUS.test(error)) &&
    ABOUT_THE_REQUEST.test(said) &&
    (status >= 400 || rankOf(level) < rankOf("error"))
  );
}

/** Some programs give a fixed heading as `msg`, and tell what happened in a `message`. */
function detailOf(fields: FieldIndex, stated: Level | undefined): string {
  return rankOf(stated ?? "info") >= rankOf("error") ? (fields.text(["message"]) ?? "") : "";
}

export function parseRecord(record: Fields): ParsedLine {
  const fields = new FieldIndex(record);
  const stamp = fields.find(TIME, readStamp);
  const stated = fields.find(LEVEL, readLevel) ?? ("@t" in record ? "info" : undefined);
  const error = fields.find(ERROR, describeError) ?? "";
  const said = pointOf(fields.text(MESSAGE) ?? fields.text(["text", "context"]) ?? "");
  const request = requestInRecord(fields);

  if (request && isAccessRecord(request, said, error, stated ?? "info")) {
    return accessLine(request, stamp);
  }

  const cause = error || pointOf(textOf(record.reason) || detailOf(fields, stated));
  const message =
    said && !said.includes(cause) ? `${said.replace(/[.:]$/, "")}: ${cause}` : said || cause;
  const own = message.replace(SERVLET_PREFIX, "");
  const status = statusIn(fields);
  const byStatus = status ? levelOfHttpStatus(status) : levelNamed(textOf(record.status));
  const level = stated ?? byStatus ?? (error ? "error" : inferLevel(message));

  return {
    header: "record",
    stamp,
    statedLevel: request ? worseOf(level, levelOfHttpStatus(request.status)) : level,
    source: own === message ? (fields.text(SOURCE) ?? "") : "",
    message: own || summaryOf(record, stamp),
    request,
  };
}

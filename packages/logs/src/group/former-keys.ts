import { STATUS_CODES } from "node:http";
import type { Entry } from "../parse/entry-joiner.js";
import { type Fields, fieldsOf, textOf } from "../parse/fields.js";
import type { ParsedLine } from "../parse/line.js";
import type { LineParser } from "../parse/line-parser.js";
import { tidy } from "../parse/parse-line.js";
import { bareLine, parseTextLine } from "../parse/text-line.js";
import { kindOf, type Saying } from "./kind.js";
import { templateOf } from "./template.js";

// Stores hold findings under keys that were made from a plainer reading of each entry: columns
// with their scraps, top-level fields only, fewer trailers cut, and access lines by method and
// status alone.

const PLAIN_MESSAGE = ["msg", "message", "event", "@mt", "@m", "short_message", "MESSAGE", "log"];

const PLAIN_TRAILER = /, client: 0|\((?:Connection: \w+, )?SQL: | \[\] \[\]$|(?<=\S) (?:\[\] )?\{"/;
const PLAIN_CAUSE = /"(?:err|error|exception|reason)": ?"(?:\[object\] \(([\w\\]+)|([^"]*))/;

function withoutPlainTrailer(message: string): string {
  const start = PLAIN_TRAILER.exec(message)?.index ?? message.length;
  const [, className, error] = PLAIN_CAUSE.exec(message.slice(start)) ?? [];

  return [message.slice(0, start), className ?? error].filter(Boolean).join(": ");
}

function plainTemplateOf(message: string): string {
  return templateOf(message, withoutPlainTrailer);
}

function readRecord(fields: Fields, text: string, { head }: Entry): ParsedLine[] {
  const said = PLAIN_MESSAGE.map((name) => textOf(fields[name])).find(Boolean) ?? text;
  const source = textOf(fields.logger ?? fields.logger_name);

  return [said.split("\n", 1)[0] ?? "", head.message].map((message) => ({
    ...bareLine(message),
    source,
  }));
}

function plainReadingsOf(text: string, entry: Entry): ParsedLine[] {
  const fields = fieldsOf(text);

  if (typeof fields?.log === "string" && fields.stream) {
    return plainReadingsOf(fields.log.trimEnd(), entry);
  }

  if (fields) {
    return readRecord(fields, text, entry);
  }

  const { request } = entry.head;
  const line = parseTextLine(text);
  const wrapped = fieldsOf(line.message);
  const access =
    request && `${request.method} request: ${STATUS_CODES[request.status] ?? "other status"}`;

  return [
    line,
    ...(wrapped ? readRecord(wrapped, line.message, entry) : []),
    ...(access ? [bareLine(access)] : []),
  ];
}

/** The keys under which a finding about this entry may have been stored. */
export function formerKeysOf(entry: Entry, parser: LineParser): string[] {
  const text = parser.textOf(entry.raw.split("\n", 1)[0] ?? "");

  return plainReadingsOf(text, entry).flatMap((line) => {
    const head: Saying["head"] = { ...tidy(line), role: entry.head.role };

    return (["error", "fatal"] as const).map(
      (level) => kindOf({ ...entry, level, head }, plainTemplateOf).key,
    );
  });
}

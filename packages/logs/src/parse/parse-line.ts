import { inferLevel } from "../levels.js";
import { parseAccessLine } from "./access-line.js";
import type { Line, ParsedLine } from "./line.js";
import { withoutNumbers } from "./numbers.js";
import { fieldsOf, parseRecord } from "./record-line.js";
import { isException, roleOf } from "./roles.js";
import { bareLine, parseTextLine } from "./text-line.js";

/** Patterns look no further into a message. */
const MAX_MESSAGE_CHARS = 2000;

const INDENTED_WITHOUT_HEADER = /^(?! {1,8}\[?(?:\d|[A-Z]{4}))[ \t]/;
const REQUEST_TAG = /^\[[\da-f-]{20,36}\] *(?:\[(?![a-z]+\])[^\]]{1,60}\](?: +|$)){0,4}/i;

/** Removes what is invisible, then masks secrets. */
export type Clean = (text: string) => string;

function parseFields(text: string, clean: Clean): ParsedLine | undefined {
  const fields = fieldsOf(text);

  if (!fields) {
    return undefined;
  }

  // Docker wraps each line of a container's output.
  if (typeof fields.log === "string" && fields.stream) {
    const inner = parseAnyFormat(clean(fields.log.trimEnd()), clean);

    return { ...inner, stamp: inner.stamp ?? parseRecord(fields, text).stamp };
  }

  const line = parseRecord(fields, text);

  // Decoding an escape can bring out a secret.
  return text.includes("\\") ? { ...line, message: clean(line.message) } : line;
}

function parseAnyFormat(text: string, clean: Clean): ParsedLine {
  if (INDENTED_WITHOUT_HEADER.test(text)) {
    return bareLine(text);
  }

  const line = parseFields(text, clean) ?? parseAccessLine(text) ?? parseTextLine(text);
  const mayWrap = line.header === "text" && line.statedLevel === undefined;
  const wrapped = mayWrap ? parseFields(line.message, clean) : undefined;

  return wrapped ? { ...wrapped, stamp: wrapped.stamp ?? line.stamp } : line;
}

/** Finds the time, level and message of a line in any format. The result holds no secret. */
export function parseLine(text: string, clean: Clean): Line {
  const parsed = parseAnyFormat(clean(text), clean);
  const { header, stamp, statedLevel } = parsed;
  const message = parsed.message.slice(0, MAX_MESSAGE_CHARS).replace(REQUEST_TAG, "");
  const source = withoutNumbers(parsed.source).replaceAll("0", "");

  const role = header === "record" ? "prose" : roleOf(message);
  const level = statedLevel ?? (isException(role) ? "error" : inferLevel(message));

  return { header, stamp, statedLevel, source, message, level, role };
}

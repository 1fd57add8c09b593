import { fieldsOf } from "./fields.js";
import type { Line, ParsedLine } from "./line.js";
import { withoutNumbers } from "./numbers.js";
import { parseRecord } from "./record-line.js";
import { isHalfOfRequest } from "./request-halves.js";
import { levelOfRole, roleOf } from "./roles.js";
import { withoutScraps } from "./scraps.js";
import { bareLine, parseTextLine } from "./text-line.js";
import { accessLine, parseCommonFormat, requestInMessage } from "./text-request.js";
import { trueLevelOf } from "./true-level.js";
import { inferLevel } from "./wording.js";

/** Patterns look no further into a message. */
const MAX_MESSAGE_CHARS = 2000;

const INDENTED_WITHOUT_HEADER = /^(?! {1,8}\[?(?:\d|[A-Z]{4}|GET |PUT ))[ \t]/;
/** Rails puts its tags before every line of a trace. The indentation after them is the trace's own. */
const REQUEST_TAG = /^\[[\da-f-]{20,36}\](?: ?\[(?![a-z]+\])[^\]]{1,60}\](?= |$)){0,4} ?/i;
const PROCESS_PREFIX = /^(?:\d+\|[\w.-]+ *|[\w.-]+[-_]\d+ +)\| /;
const BEFORE_REQUEST_FIELDS =
  /^(?:(?:http|request|response|completed?|handled|served|finished|access) +){1,3}(?=\w+=.*\bstatus)/i;
const FOLDED =
  /^(?<header>.{15,200}: )message repeated (?<times>\d{1,9}) times: \[ ?(?<said>.*)\]$/;
const REPEAT = /^(?:\S+ )?(?:--- )?last message repeated (\d{1,9}) times?/;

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

    return { ...inner, stamp: inner.stamp ?? parseRecord(fields).stamp };
  }

  const line = parseRecord(fields);

  // Decoding an escape can bring out a secret.
  return text.includes("\\") ? { ...line, message: clean(line.message) } : line;
}

/** A header may stand before a record or an access line, as syslog's and a container's do. */
function parseText(text: string, clean: Clean): ParsedLine {
  const columns = INDENTED_WITHOUT_HEADER.test(text) ? bareLine(text) : parseTextLine(text);
  const line = withoutScraps(columns, text);
  const { header, message, stamp, statedLevel } = line;
  const wrapped =
    header === "text" &&
    (parseFields(message.replace(BEFORE_REQUEST_FIELDS, ""), clean) ?? parseCommonFormat(message));

  if (wrapped && (statedLevel === undefined || wrapped.request || message.startsWith("{"))) {
    const level = wrapped.request ? wrapped.statedLevel : (statedLevel ?? wrapped.statedLevel);

    return { ...wrapped, stamp: wrapped.stamp ?? stamp, statedLevel: level };
  }

  const request =
    requestInMessage(message.trimStart()) ?? (header === "text" && requestInMessage(text));

  return request ? accessLine(request, stamp) : line;
}

/** Takes a line apart. It masks only what it decodes, so `text` decides whether the rest is. */
export function parseAnyFormat(text: string, clean: Clean): ParsedLine {
  const own = text.includes("| ") ? text.replace(PROCESS_PREFIX, "") : text;
  const access = own.startsWith("{") ? undefined : parseCommonFormat(own);

  return access ?? parseFields(own, clean) ?? parseText(own, clean);
}

export function tidy({ message, source }: ParsedLine): Pick<ParsedLine, "message" | "source"> {
  return {
    message: message.slice(0, MAX_MESSAGE_CHARS).replace(REQUEST_TAG, ""),
    source: source && withoutNumbers(source).replaceAll("0", ""),
  };
}

/** Finds the time, level and message of a line in any format, which `clean` has been over. */
export function parseLine(cleaned: string, clean: Clean): Line {
  const mayRepeat = cleaned.includes("message repeated ");
  const folded = mayRepeat ? FOLDED.exec(cleaned)?.groups : undefined;
  const parsed = parseAnyFormat(folded ? `${folded.header}${folded.said}` : cleaned, clean);
  const { header, stamp, statedLevel, request } = parsed;
  const { message, source } = tidy(parsed);

  const again = mayRepeat ? REPEAT.exec(message)?.[1] : undefined;
  const ownRole = header === "record" ? "prose" : roleOf(message);
  const role = again ? "repeat" : ownRole;
  const written = statedLevel ?? levelOfRole(role) ?? inferLevel(message);
  const level = trueLevelOf(written, source, message);
  const repeats = Number(folded?.times ?? again ?? 1);

  return {
    header,
    stamp,
    statedLevel,
    source,
    message,
    request,
    level,
    role,
    repeats,
    isHalfOfRequest: !request && isHalfOfRequest(message),
    kind: undefined,
  };
}

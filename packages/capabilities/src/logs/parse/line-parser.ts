import type { Mask } from "../../secrets/mask.js";
import type { Line } from "./line.js";
import { fieldsOf, parseRecord } from "./record-line.js";
import { parseTextLine } from "./text-line.js";
import { TimeReader } from "./timestamps.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove.
const INVISIBLE = /\x1b\[[\d;?]*[A-Za-z]|\r(?=\n)|[\0\uFEFF]+/g;
const STARTS_OF_INVISIBLE = ["\x1b", "\r", "\0", "\uFEFF"];

/** Finds the time, level and message of a line in any format. */
export class LineParser {
  readonly #times: TimeReader;

  constructor(
    private readonly mask: Mask,
    now: number,
  ) {
    this.#times = new TimeReader(now);
  }

  /** Colour codes go first, since one inside a secret would hide it from the mask. */
  clean(text: string): string {
    const hasInvisible = STARTS_OF_INVISIBLE.some((start) => text.includes(start));

    return this.mask.apply(hasInvisible ? text.replace(INVISIBLE, "") : text);
  }

  /** Takes a line that has been through `clean`. */
  parse(text: string): Line {
    const record = this.#parseRecord(text);

    if (record) {
      return record;
    }

    const line = parseTextLine(text, this.#times);
    const wrapped =
      line.header === "text" && line.level === undefined && this.#parseRecord(line.message);

    return wrapped ? { ...wrapped, time: wrapped.time ?? line.time } : line;
  }

  #parseRecord(text: string): Line | undefined {
    const fields = fieldsOf(text);

    if (!fields) {
      return undefined;
    }

    // Docker wraps each line of a container's output.
    if (typeof fields.log === "string" && fields.stream) {
      const inner = this.parse(this.clean(fields.log.trimEnd()));

      return { ...inner, time: inner.time ?? this.#times.fromValue(fields.time) };
    }

    const line = parseRecord(fields, text, this.#times);

    // Decoding an escape can bring out a secret.
    return text.includes("\\") ? { ...line, message: this.clean(line.message) } : line;
  }
}

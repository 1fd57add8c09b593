import { isAscii } from "node:buffer";
import type { Line, ParsedLine } from "./line.js";
import { parseAnyFormat, parseLine } from "./parse-line.js";
import { RequestHalves } from "./request-halves.js";
import { ShapeCache } from "./shape-cache.js";
import { TimeReader } from "./time-reader.js";

/** After a block in which hardly a line repeats, so many are read without looking for repeats. */
const VARIED_BLOCKS = 15;
const VARIED_SHARE = 0.9;
const MIN_VARIED_LINES = 200;

const NEWLINE = 0x0a;
const ESCAPE = 0x1b;
const KEY_MARKER_CLUE = "PRIVATE KEY";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove.
const COLOUR_CODE = /\x1b\[[\d;?]*[A-Za-z]/g;
const INVISIBLE = new RegExp(String.raw`${COLOUR_CODE.source}|\r(?=\n|$)|[\0\uFEFF]+`, "g");

const NOT_ASCII = /[\x80-\xff]/;

/** A line's bytes, one to a character, neither decoded nor masked. */
export type RawText = string;

type LineVisitor = (line: Line, time: number | undefined, raw: RawText) => void;

/** Parses lines of any format. Only the first of each shape is masked and taken apart. */
export class LineParser {
  readonly #times: TimeReader;
  readonly #shapes: ShapeCache;
  readonly #halves: RequestHalves;
  #newShapes = 0;
  #variedBlocksLeft = 0;
  #followsAccessLine = false;
  #lastStamp: string | undefined;
  #lastTime: number | undefined;

  constructor(
    private readonly mask: (text: string) => string,
    now: number,
  ) {
    this.#times = new TimeReader(now);
    this.#shapes = new ShapeCache(this.#times);
    this.#halves = new RequestHalves(now);
  }

  /** Colour codes go first, since one inside a secret would hide it from the mask. */
  readonly clean = (text: string): string => this.mask(text.replace(INVISIBLE, ""));

  /** Decoded and masked. */
  textOf(raw: RawText): string {
    return this.clean(decode(raw));
  }

  parse(raw: RawText): Line {
    return parseLine(this.textOf(raw), this.clean);
  }

  /**
   * Calls `onLineStart` before each line as `grep` counts them. Text after a lone CR, which
   * progress bars write, is visited by itself, so that a crash in the middle of one is seen.
   */
  eachLine(block: Buffer, onLineStart: () => void, visit: LineVisitor): void {
    const isVaried = this.#variedBlocksLeft > 0;
    const prepared = this.#prepare(block, isVaried);
    const bytes = withCrAsNewline(prepared);
    const isPlain = isAscii(bytes);
    let lines = 0;

    this.#newShapes = 0;

    for (let start = 0, end = 0; start < bytes.length; start = end + 1, lines += 1) {
      end = bytes.indexOf(NEWLINE, start);

      if (start === 0 || prepared[start - 1] === NEWLINE) {
        onLineStart();
      }

      const raw = bytes.toString("latin1", start, end);
      const text = isPlain ? raw : decode(raw);

      // Access lines come in runs, and differ too much to be recognised by their shape.
      const access = this.#followsAccessLine ? parseUnmasked(text) : undefined;

      if (access?.request && access.message === "") {
        visit(toAccessLine(access), this.#timeOf(access), raw);
      } else if (isVaried) {
        const line = parseLine(text, this.clean);

        this.#followsAccessLine = false;
        this.#visitJoined(line, this.#timeOf(line), raw, visit);
      } else {
        this.#visitByShape(bytes, raw, start, visit);
      }
    }

    const hardlyRepeats = this.#newShapes > Math.max(MIN_VARIED_LINES, lines * VARIED_SHARE);

    this.#variedBlocksLeft = hardlyRepeats ? VARIED_BLOCKS : this.#variedBlocksLeft - 1;
  }

  #visitByShape(bytes: Buffer, raw: RawText, start: number, visit: LineVisitor): void {
    const known = this.#shapes.find(bytes, raw, start);
    const line = known ?? this.parse(raw);
    const time = known ? this.#shapes.time : this.#timeOf(line);

    if (!known) {
      this.#shapes.add(line, raw, start);
      this.#newShapes += 1;
    }

    // The numbers of a request are never those of an example.
    const own = line.request && parseUnmasked(decode(raw));

    this.#followsAccessLine = own?.request !== undefined && own.message === "";

    if (own && this.#followsAccessLine) {
      visit(toAccessLine(own), time, raw);
    } else {
      this.#visitJoined(own ? { ...line, request: own.request } : line, time, raw, visit);
    }
  }

  #visitJoined(line: Line, time: number | undefined, raw: RawText, visit: LineVisitor): void {
    const joined = line.isHalfOfRequest ? this.#halves.join(line, decode(raw)) : undefined;

    visit(joined?.line ?? line, time ?? joined?.startedAt, raw);
  }

  #timeOf({ stamp }: ParsedLine): number | undefined {
    if (stamp !== this.#lastStamp) {
      this.#lastStamp = stamp;
      this.#lastTime = stamp === undefined ? undefined : this.#times.read(Buffer.from(stamp));
    }

    return this.#lastTime;
  }

  /**
   * A private key spans lines, and a colour code's digits run into the word that follows. Where
   * every line must be masked, masking them together is far quicker.
   */
  #prepare(block: Buffer, isVaried: boolean): Buffer {
    if (isVaried || block.includes(KEY_MARKER_CLUE)) {
      return Buffer.from(this.clean(block.toString()));
    }

    return block.includes(ESCAPE)
      ? Buffer.from(block.toString("latin1").replace(COLOUR_CODE, ""), "latin1")
      : block;
  }
}

function withCrAsNewline(bytes: Buffer): Buffer {
  return bytes.includes("\r")
    ? Buffer.from(bytes.toString("latin1").replace(/\r(?!\n)/g, "\n"), "latin1")
    : bytes;
}

function decode(raw: RawText): string {
  return NOT_ASCII.test(raw) ? Buffer.from(raw, "latin1").toString() : raw;
}

/** Nothing is masked here: whoever shows a part of the request masks that. */
function parseUnmasked(line: string): ParsedLine {
  return parseAnyFormat(line, (text) => text);
}

function toAccessLine({ header, stamp, statedLevel, source, message, request }: ParsedLine): Line {
  const level = statedLevel ?? "info";

  return {
    header,
    stamp,
    statedLevel,
    source,
    message,
    request,
    level,
    role: "prose",
    repeats: 1,
    isHalfOfRequest: false,
    kind: undefined,
  };
}

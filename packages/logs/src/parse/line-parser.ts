import type { Line, ParsedLine } from "./line.js";
import { parseAnyFormat, parseLine } from "./parse-line.js";
import { ShapeScanner } from "./shape-scanner.js";
import { TimeReader } from "./time-reader.js";

const MAX_REMEMBERED_BYTES = 4_000_000;
const BYTES_PER_SHAPE = 300;
const NEWLINE = 0x0a;
const ESCAPE = 0x1b;
const KEY_MARKER_CLUE = "PRIVATE KEY";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove.
const COLOUR_CODE = /\x1b\[[\d;?]*[A-Za-z]/g;
const INVISIBLE = new RegExp(String.raw`${COLOUR_CODE.source}|\r(?=\n|$)|[\0\uFEFF]+`, "g");

const NOT_ASCII = /[\x80-\xff]/;

/** Each match ends in a number that decides a level: a status, a priority or a count of faults. */
const TELLING_NUMBER =
  /^<\d|^[IWEF]\d|" \d|Completed \d|(?:level|lvl|severity|status(?:_?code)?|PRIORITY)"?[:=] ?"?\d|(?:signal:?|code|repeated|ERROR\+) ?\[?\d|(\d)(?= (?:err|exc|fa[it]|warn|den|ref|timed|dead|panic))/gi;

/** A line's bytes, one to a character, neither decoded nor masked. */
export type RawText = string;

type LineVisitor = (line: Line, time: number | undefined, raw: RawText) => void;

interface TellingNumber {
  ordinal: number;
  /** Of a count, as in "0 failed", it only matters whether it is zero. */
  isCount: boolean;
}

interface Shape {
  check: number;
  /** Absent when the shape is incomplete without its telling numbers. */
  line: Line | undefined;
  tellingNumbers: TellingNumber[];
  /** The stamp starts this far from the start of that number. */
  stampOrdinal: number;
  stampShift: number;
}

/**
 * Parses lines of any format. Most lines repeat an earlier one but for its numbers, so only the
 * first of each shape is masked and parsed. The others share its result and give only their time.
 */
export class LineParser {
  readonly #scanner = new ShapeScanner();
  readonly #shapes = new Map<number, Shape>();
  readonly #times: TimeReader;
  #rememberedBytes = 0;
  #followsAccessLine = false;
  #lastStamp: string | undefined;
  #lastTime: number | undefined;

  constructor(
    private readonly mask: (text: string) => string,
    now: number,
  ) {
    this.#times = new TimeReader(now);
  }

  /** Decoded and masked. */
  textOf(raw: RawText): string {
    return this.clean(decode(raw));
  }

  parse(raw: RawText): Line {
    return parseLine(decode(raw), this.clean);
  }

  eachLine(block: Buffer, visit: LineVisitor): void {
    const bytes = this.#prepare(block);

    for (let start = 0, end = 0; start < bytes.length; start = end + 1) {
      end = bytes.indexOf(NEWLINE, start);

      const raw = bytes.toString("latin1", start, end);

      // Access lines come in runs, and differ too much to be recognised by their shape.
      const access = this.#followsAccessLine ? parseRequest(raw) : undefined;

      if (access?.request && access.message === "") {
        visit(toAccessLine(access), this.#timeOf(access), raw);
      } else {
        this.#visitByShape(bytes, raw, start, visit);
      }
    }
  }

  #visitByShape(bytes: Buffer, raw: RawText, start: number, visit: LineVisitor): void {
    this.#scanner.scan(bytes, start);

    const shape = this.#shapeOf(bytes, raw, start);
    const line = shape?.line ?? this.#learn(raw, start);
    const time = shape?.line ? this.#timeIn(bytes, shape) : this.#timeOf(line);
    const own = line.request && parseRequest(raw);

    this.#followsAccessLine = own?.request !== undefined && own.message === "";

    if (own && this.#followsAccessLine) {
      visit(toAccessLine(own), time, raw);
    } else {
      visit(own ? { ...line, request: own.request } : line, time, raw);
    }
  }

  #timeOf({ stamp }: ParsedLine): number | undefined {
    if (stamp !== this.#lastStamp) {
      this.#lastStamp = stamp;
      this.#lastTime = stamp === undefined ? undefined : this.#times.read(Buffer.from(stamp));
    }

    return this.#lastTime;
  }

  /** Colour codes go first, since one inside a secret would hide it from the mask. */
  readonly clean = (text: string): string => this.mask(text.replace(INVISIBLE, ""));

  /** A private key spans lines, and a colour code's digits run into the word that follows. */
  #prepare(block: Buffer): Buffer {
    if (block.includes(KEY_MARKER_CLUE)) {
      return Buffer.from(this.clean(block.toString()));
    }

    return block.includes(ESCAPE)
      ? Buffer.from(block.toString("latin1").replace(COLOUR_CODE, ""), "latin1")
      : block;
  }

  #shapeOf(bytes: Buffer, raw: RawText, start: number): Shape | undefined {
    const shape = this.#recall();

    if (shape?.line) {
      return shape;
    }

    const tellingNumbers = shape?.tellingNumbers ?? this.#findTellingNumbers(raw, start);

    if (tellingNumbers.length === 0) {
      return undefined;
    }

    if (!shape) {
      this.#remember({ line: undefined, tellingNumbers, stampOrdinal: -1, stampShift: 0 }, 0);
    }

    for (const { ordinal, isCount } of tellingNumbers) {
      this.#scanner.include(bytes, ordinal, isCount);
    }

    return this.#recall();
  }

  #findTellingNumbers(raw: RawText, start: number): TellingNumber[] {
    const numbers: TellingNumber[] = [];

    for (const { 0: whole, 1: count, index } of raw.matchAll(TELLING_NUMBER)) {
      const ordinal = this.#scanner.ordinalAt(start + index + whole.length - 1);

      numbers.push({ ordinal, isCount: count !== undefined });
    }

    return numbers.filter(({ ordinal }) => ordinal >= 0);
  }

  #timeIn(bytes: Buffer, { line, stampOrdinal, stampShift }: Shape): number | undefined {
    if (line?.stamp === undefined) {
      return undefined;
    }

    const index = (this.#scanner.starts[stampOrdinal] ?? 0) + stampShift;

    return this.#times.read(bytes, index, line.stamp.length);
  }

  #learn(raw: RawText, start: number): Line {
    const line = this.parse(raw);
    const { stamp, header } = line;

    const stampAt = stamp === undefined ? -1 : raw.indexOf(stamp);
    const stampOrdinal = stampAt < 0 ? -1 : this.#scanner.ordinalAt(start + stampAt);
    const stampShift = start + stampAt - (this.#scanner.starts[stampOrdinal] ?? 0);

    // Where two fields hold the same time, there is no telling which of them is the line's own.
    const isStampPlaced =
      stamp === undefined ||
      (stampOrdinal >= 0 && (header !== "record" || raw.lastIndexOf(stamp) === stampAt));

    // An escaped colour code runs into the next word, and would hide that from the shape.
    if (isStampPlaced && !raw.includes("\\u001")) {
      this.#remember({ line, tellingNumbers: [], stampOrdinal, stampShift }, raw.length);
    }

    return line;
  }

  #recall(): Shape | undefined {
    const shape = this.#shapes.get(this.#scanner.slot >> 2);

    return shape?.check === this.#scanner.check ? shape : undefined;
  }

  #remember(shape: Omit<Shape, "check">, lineBytes: number): void {
    this.#rememberedBytes += lineBytes + BYTES_PER_SHAPE;

    if (this.#rememberedBytes > MAX_REMEMBERED_BYTES) {
      this.#shapes.clear();
      this.#rememberedBytes = 0;
    }

    this.#shapes.set(this.#scanner.slot >> 2, { check: this.#scanner.check, ...shape });
  }
}

function decode(raw: RawText): string {
  return NOT_ASCII.test(raw) ? Buffer.from(raw, "latin1").toString() : raw;
}

/** Nothing is masked here: whoever shows a part of the request masks that. */
function parseRequest(raw: RawText): ParsedLine {
  return parseAnyFormat(decode(raw), (text) => text);
}

function toAccessLine({ header, stamp, statedLevel, source, message, request }: ParsedLine): Line {
  const level = statedLevel ?? "info";

  return { header, stamp, statedLevel, source, message, request, level, role: "prose", repeats: 1 };
}

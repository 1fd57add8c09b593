import type { Line } from "./line.js";
import { ShapeScanner } from "./shape-scanner.js";
import type { TimeReader } from "./time-reader.js";

const MAX_REMEMBERED_BYTES = 4_000_000;
const BYTES_PER_SHAPE = 300;

/** Each match ends in a number that decides a level: a status, a priority or a count of faults. */
const TELLING_NUMBER =
  /^<\d|^[IWEF]\d|" \d|Completed \d|(?:level|lvl|severity|status(?:_?code)?|PRIORITY)"?[:=] ?"?\d|(?:signal:?|code|repeated|ERROR\+) ?\[?\d|(\d)(?= (?:err|exc|fa[it]|warn|den|ref|timed|dead|panic))/gi;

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

/** Most lines repeat an earlier one but for its numbers. This recognises them by their shape. */
export class ShapeCache {
  /** The time of the line that `find` last recognised. */
  time: number | undefined;

  readonly #scanner = new ShapeScanner();
  readonly #shapes = new Map<number, Shape>();
  #rememberedBytes = 0;

  constructor(private readonly times: TimeReader) {}

  /** What a line of the same shape as that at `start` was parsed to. */
  find(bytes: Buffer, raw: string, start: number): Line | undefined {
    this.#scanner.scan(bytes, start);

    const shape = this.#shapeOf(bytes, raw, start);

    this.time = shape && this.#timeIn(bytes, shape);

    return shape?.line;
  }

  /** Remembers the line that `find` has just failed to recognise. */
  add(line: Line, raw: string, start: number): void {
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
  }

  #shapeOf(bytes: Buffer, raw: string, start: number): Shape | undefined {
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

  #findTellingNumbers(raw: string, start: number): TellingNumber[] {
    const numbers: TellingNumber[] = [];

    for (let found = TELLING_NUMBER.exec(raw); found; found = TELLING_NUMBER.exec(raw)) {
      const { 0: whole, 1: count, index } = found;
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

    return this.times.read(bytes, index, line.stamp.length);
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

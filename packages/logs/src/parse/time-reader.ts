import { readTime } from "./timestamps.js";

const MAX_STAMP_BYTES = 64;
const MINUTES_ONWARD = /(?<=[ T_:-]\d\d?[:.])\d\d[:.]\d\d(?:[.,:]\d+)?(?![\d:.])/;

/** What each digit of `mm:ss.fff` is worth. */
const PLACE_VALUES_MS = [600_000, 60_000, 0, 10_000, 1000, 0, 100, 10, 1];

/** A timestamp that others in the same hour can be read against. */
interface Model {
  stamp: Buffer;
  time: number;
  /** For each character, what a digit there is worth. -1 where the character must be the same. */
  valuesMs: number[];
}

function digitOf(code: number): number {
  return code >= 0x30 && code <= 0x39 ? code - 0x30 : Number.NaN;
}

function modelOf(stamp: string, time: number): Model {
  const { 0: clock = "", index: clockAt = 0 } = MINUTES_ONWARD.exec(stamp) ?? {};
  const valuesMs = Array.from(stamp, (_, index) =>
    /\d/.test(clock.charAt(index - clockAt)) ? (PLACE_VALUES_MS[index - clockAt] ?? 0) : -1,
  );

  return { stamp: Buffer.from(stamp), time, valuesMs };
}

/** NaN unless the stamp at `start` differs from the model only in the digits of its minutes and seconds. */
function readAgainst({ stamp, time, valuesMs }: Model, bytes: Buffer, start: number): number {
  let result = time;

  for (let index = 0; index < stamp.length; index += 1) {
    const code = bytes[start + index] ?? 0;
    const expected = stamp[index] ?? 0;

    if (code !== expected) {
      const valueMs = valuesMs[index] ?? -1;

      result += valueMs < 0 ? Number.NaN : (digitOf(code) - digitOf(expected)) * valueMs;
    }
  }

  return Number.isNaN(digitOf(bytes[start + stamp.length] ?? 0)) ? result : Number.NaN;
}

/** Neighbouring lines share their hour, so the calendar is consulted once for them all. */
export class TimeReader {
  /** By the length of the stamp, since a file may mix formats. */
  readonly #models: (Model | undefined)[] = [];

  constructor(private readonly now: number) {}

  /** Epoch milliseconds of the stamp at `index`, whose likely length is `length`. */
  read(bytes: Buffer, index = 0, length = bytes.length): number | undefined {
    const model = this.#models[length];
    const quick = model ? readAgainst(model, bytes, index) : Number.NaN;

    return Number.isNaN(quick) ? this.#readInFull(bytes, index, length) : quick;
  }

  #readInFull(bytes: Buffer, index: number, length: number): number | undefined {
    const text = bytes.toString("latin1", index, index + MAX_STAMP_BYTES);
    const time = readTime(text, this.now);
    const stamp = text.slice(0, length);

    if (time !== undefined && stamp.includes(":") && time === readTime(stamp, this.now)) {
      this.#models[stamp.length] = modelOf(stamp, time);
    }

    return time;
  }
}

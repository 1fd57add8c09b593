const HEX_LETTER = 1;
const OTHER_LETTER = 2;
const DIGIT = 4;

const NEWLINE = 0x0a;
const HYPHEN = 0x2d;
const ZERO = 0x30;
const BACKSLASH = 0x5c;
const LETTER_N = 0x6e;
const LETTER_R = 0x72;

const UUID_PART_LENGTH = 4;
const MIN_HEX_ID_LENGTH = 6;

/** Later numbers in a line are left out of its shape like the rest, but cannot be looked up. */
const MAX_NUMBERS = 512;

const KIND_BY_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte);
  const kind = [/[a-f]/i, /[g-z]/i, /\d/].findIndex((pattern) => pattern.test(character));

  return [HEX_LETTER, OTHER_LETTER, DIGIT][kind] ?? 0;
});

function mixSlot(slot: number, byte: number): number {
  return Math.imul(slot ^ byte, 0x01000193);
}

function mixCheck(check: number, byte: number): number {
  return (Math.imul(check, 0x5bd1e995) + byte) | 0;
}

/** Digits do not make a number of an escape such as `\u00e9`, or of a class such as `S3Error`. */
function isName(bytes: Buffer, start: number, end: number): boolean {
  const last = bytes[end - 1];

  return (
    (start > 0 && bytes[start - 1] === BACKSLASH) ||
    ((last === LETTER_R || last === LETTER_N) &&
      /(?:Error|Exception)$/.test(bytes.toString("latin1", start, end)))
  );
}

/**
 * Hashes a line's shape: its bytes, less every number, which is a hex id or a word with a digit.
 * This is the one pass that every byte of a log goes through, so it allocates nothing.
 */
export class ShapeScanner {
  /** Two independent hashes of the last line scanned. */
  slot = 0;
  check = 0;

  /** Where its numbers start and end. */
  readonly starts = new Int32Array(MAX_NUMBERS);
  readonly ends = new Int32Array(MAX_NUMBERS);
  numbers = 0;

  /** Scans the line at `start`, and returns the index of its line break, which must exist. */
  scan(bytes: Buffer, start: number): number {
    const { starts, ends } = this;
    const kindByByte = KIND_BY_BYTE;
    let slot = 0;
    let check = 0;
    let numbers = 0;
    let lastNumberEnd = -2;

    for (let index = start; ; index += 1) {
      const wordStart = index;
      let byte = bytes[index] as number;
      let wordSlot = slot;
      let wordCheck = check;
      let kinds = 0;

      for (let kind = kindByByte[byte] as number; kind !== 0; kind = kindByByte[byte] as number) {
        kinds |= kind;
        wordSlot = mixSlot(wordSlot, byte);
        wordCheck = mixCheck(wordCheck, byte);
        index += 1;
        byte = bytes[index] as number;
      }

      const length = index - wordStart;
      const isHexId =
        kinds === HEX_LETTER &&
        (length >= MIN_HEX_ID_LENGTH ||
          (length === UUID_PART_LENGTH &&
            lastNumberEnd === wordStart - 1 &&
            bytes[lastNumberEnd] === HYPHEN));

      if (isHexId || (kinds >= DIGIT && !isName(bytes, wordStart, index))) {
        wordSlot = mixSlot(slot, ZERO);
        wordCheck = mixCheck(check, ZERO);
        lastNumberEnd = index;

        if (numbers < MAX_NUMBERS) {
          starts[numbers] = wordStart;
          ends[numbers] = index;
          numbers += 1;
        }
      }

      slot = mixSlot(wordSlot, byte);
      check = mixCheck(wordCheck, byte);

      if (byte === NEWLINE) {
        this.slot = slot;
        this.check = check;
        this.numbers = numbers;

        return index;
      }
    }
  }

  /** Makes one of the line's numbers, or only whether it is zero, part of its shape. */
  include(bytes: Buffer, ordinal: number, onlyIfZero: boolean): void {
    const start = this.starts[ordinal] ?? 0;
    const end = this.ends[ordinal] ?? 0;
    const isIncluded = !onlyIfZero || (end === start + 1 && bytes[start] === ZERO);

    for (let index = start; isIncluded && index <= end; index += 1) {
      this.slot = mixSlot(this.slot, bytes[index] as number);
      this.check = mixCheck(this.check, bytes[index] as number);
    }

    // Even with nothing included, the shape is now a complete one, with a place of its own.
    this.slot = mixSlot(this.slot, NEWLINE);
    this.check = mixCheck(this.check, NEWLINE);
  }

  /** The ordinal of the first number that ends after `index`, or -1. */
  ordinalAt(index: number): number {
    const ordinal = this.ends.findIndex((end, at) => end > index || at === this.numbers);

    return ordinal < this.numbers ? ordinal : -1;
  }
}

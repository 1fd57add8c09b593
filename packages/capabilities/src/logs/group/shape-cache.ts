import { MAX_MESSAGE_CHARS } from "./template.js";

const LETTER = 1;
const DIGIT = 2;
const ZERO = "0".charCodeAt(0);
const MAX_SHAPES = 20_000;

const KIND_BY_CODE = Uint8Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);

  return (/[A-Za-z]/.test(character) ? LETTER : 0) | (/\d/.test(character) ? DIGIT : 0);
});

/**
 * Remembers a value for texts that differ only in words with digits. Such texts have one template,
 * and hashing them in a single pass costs a fraction of working it out again.
 */
export class ShapeCache<Value> {
  readonly #values = new Map<number, { check: number; value: Value }>();
  #slot = 0;
  #check = 0;

  /** Starts on a new shape. */
  reset(seed: number): this {
    this.#slot = seed;
    this.#check = seed;

    return this;
  }

  add(text: string): this {
    const length = Math.min(text.length, MAX_MESSAGE_CHARS);
    let slot = this.#slot;
    let check = this.#check;
    let slotBeforeWord = slot;
    let checkBeforeWord = check;
    let wordKinds = 0;

    for (let index = 0; index <= length; index += 1) {
      const code = index < length ? text.charCodeAt(index) : 0;
      const kind = code < 128 ? (KIND_BY_CODE[code] ?? 0) : 0;

      if (kind === 0 && wordKinds >= DIGIT && !(wordKinds > DIGIT && endsErrorClass(text, index))) {
        slot = Math.imul(slotBeforeWord ^ ZERO, 0x01000193);
        check = (Math.imul(checkBeforeWord, 0x5bd1e995) + ZERO) | 0;
      }

      slot = Math.imul(slot ^ code, 0x01000193);
      check = (Math.imul(check, 0x5bd1e995) + code) | 0;
      wordKinds |= kind;

      if (kind === 0) {
        slotBeforeWord = slot;
        checkBeforeWord = check;
        wordKinds = 0;
      }
    }

    this.#slot = slot;
    this.#check = check;

    return this;
  }

  get(): Value | undefined {
    const known = this.#values.get(this.#slot >> 2);

    return known?.check === this.#check ? known.value : undefined;
  }

  set(value: Value): Value {
    if (this.#values.size >= MAX_SHAPES) {
      this.#values.clear();
    }

    this.#values.set(this.#slot >> 2, { check: this.#check, value });

    return value;
  }
}

function endsErrorClass(text: string, end: number): boolean {
  return text.endsWith("Error", end) || text.endsWith("Exception", end);
}

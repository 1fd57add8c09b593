import { formatMb, MAX_OUTPUT_BYTES } from "./limits.js";

const HEADER_BYTES = 4;
const CUT_NOTICE = `\n[output cut at ${formatMb(MAX_OUTPUT_BYTES)}]\n`;

/** What a script printed. It sits in shared memory, so it outlives a worker that is killed. */
export class Output {
  readonly #length: Int32Array;
  readonly #bytes: Buffer;

  // The one spare byte tells output that was cut from output that just fits.
  constructor(readonly buffer = new SharedArrayBuffer(HEADER_BYTES + MAX_OUTPUT_BYTES + 1)) {
    this.#length = new Int32Array(buffer, 0, 1);
    this.#bytes = Buffer.from(buffer, HEADER_BYTES);
  }

  append(bytes: Buffer): void {
    const length = Atomics.load(this.#length, 0);

    Atomics.store(this.#length, 0, length + bytes.copy(this.#bytes, length));
  }

  /** Gives the text so far and starts again. */
  take(): string {
    const length = Atomics.exchange(this.#length, 0, 0);
    const text = this.#bytes.toString("utf8", 0, Math.min(length, MAX_OUTPUT_BYTES));

    return length > MAX_OUTPUT_BYTES ? text + CUT_NOTICE : text;
  }
}

/** Up to this length, copying ASCII in a loop beats the call into Node's encoder. */
const SHORT_TEXT = 32;
const TAGGED_INT_BYTES = 5;

export class TooLargeError extends Error {}

/** A growing buffer of tagged values. Throws TooLargeError rather than grow past `maxBytes`. */
export class ByteWriter {
  length = 0;
  #bytes = Buffer.allocUnsafeSlow(256);

  constructor(private readonly maxBytes: number) {}

  tag(tag: number): void {
    this.#reserve(1);
    this.#bytes[this.length++] = tag;
  }

  flag(offset: number, bit: number): void {
    this.#bytes.writeUInt8(this.#bytes.readUInt8(offset) | bit, offset);
  }

  int32(tag: number, value: number): void {
    this.#reserve(TAGGED_INT_BYTES);
    this.#bytes[this.length] = tag;
    this.length = this.#bytes.writeInt32LE(value, this.length + 1);
  }

  int64(tag: number, value: bigint): void {
    this.tag(tag);
    this.#reserve(8);
    this.length = this.#bytes.writeBigInt64LE(value, this.length);
  }

  float(tag: number, value: number): void {
    this.tag(tag);
    this.#reserve(8);
    this.length = this.#bytes.writeDoubleLE(value, this.length);
  }

  bytes(tag: number, value: Uint8Array): void {
    this.int32(tag, value.length);
    this.#reserve(value.length);
    this.#bytes.set(value, this.length);
    this.length += value.length;
  }

  text(tag: number, value: string): void {
    if (value.length <= SHORT_TEXT && this.#tryAscii(tag, value)) {
      return;
    }

    const byteLength = Buffer.byteLength(value);

    this.#reserve(TAGGED_INT_BYTES + byteLength);
    this.int32(tag, byteLength);
    this.length += this.#bytes.write(value, this.length);
  }

  /** The bytes have their ArrayBuffer to themselves, so it can be transferred to a worker. */
  finish(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }

  #tryAscii(tag: number, value: string): boolean {
    this.#reserve(TAGGED_INT_BYTES + value.length);

    const bytes = this.#bytes;
    const start = this.length + TAGGED_INT_BYTES;

    for (let index = 0; index < value.length; index += 1) {
      const code = value.charCodeAt(index);

      if (code > 0x7f) {
        return false;
      }

      bytes[start + index] = code;
    }

    this.int32(tag, value.length);
    this.length += value.length;

    return true;
  }

  #reserve(count: number): void {
    const needed = this.length + count;

    if (needed <= this.#bytes.length) {
      return;
    }

    if (needed > this.maxBytes) {
      throw new TooLargeError();
    }

    const grown = Buffer.allocUnsafeSlow(Math.min(needed * 2, this.maxBytes));

    this.#bytes.copy(grown, 0, 0, this.length);
    this.#bytes = grown;
  }
}

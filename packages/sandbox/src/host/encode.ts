import { Failure } from "../shared/failure.js";
import { MAX_DEPTH } from "../shared/limits.js";
import { REFERENCED, Tag } from "../shared/protocol.js";
import { ByteWriter } from "./byte-writer.js";

export type HostFunction = (this: { signal: AbortSignal }, ...args: unknown[]) => unknown;

/**
 * Encodes a value for the VM. An object met twice is one table, so cycles survive. Functions are
 * added to `functions`; without that list they become nil, so data never grants a new power.
 */
export function encode(value: unknown, maxBytes: number, functions?: HostFunction[]): Uint8Array {
  const writer = new ByteWriter(maxBytes);

  new Encoder(writer, functions).value(value, 0);

  return writer.finish();
}

class Encoder {
  readonly #offsets = new Map<object, number>();

  constructor(
    private readonly writer: ByteWriter,
    private readonly functions?: HostFunction[],
  ) {}

  value(value: unknown, depth: number): void {
    if (typeof value === "string") {
      this.writer.text(Tag.string, value);
    } else if (typeof value === "number") {
      this.#number(value);
    } else if (typeof value === "boolean") {
      this.writer.tag(value ? Tag.true : Tag.false);
    } else if (typeof value === "object" && value !== null) {
      this.#object(value, depth);
    } else if (typeof value === "bigint") {
      this.#bigint(value);
    } else if (typeof value === "function" && this.functions) {
      this.writer.int32(Tag.function, this.functions.push(value as HostFunction) - 1);
    } else {
      this.writer.tag(Tag.nil);
    }
  }

  #number(value: number): void {
    if ((value | 0) === value) {
      this.writer.int32(Tag.int32, value);
    } else if (Number.isSafeInteger(value)) {
      this.writer.int64(Tag.int64, BigInt(value));
    } else {
      this.writer.float(Tag.float, value);
    }
  }

  #bigint(value: bigint): void {
    if (BigInt.asIntN(64, value) === value) {
      this.writer.int64(Tag.int64, value);
    } else {
      this.writer.text(Tag.string, String(value));
    }
  }

  #object(value: object, depth: number): void {
    const offset = this.#offsets.get(value);

    if (offset !== undefined) {
      this.writer.flag(offset, REFERENCED);
      this.writer.int32(Tag.reference, offset);
    } else if (value instanceof Uint8Array) {
      this.writer.bytes(Tag.string, value);
    } else if (value instanceof Date) {
      this.value(value.toJSON(), depth);
    } else if (depth >= MAX_DEPTH) {
      throw new Failure("limit", `A host value is nested more than ${MAX_DEPTH} levels deep.`);
    } else {
      this.#offsets.set(value, this.writer.length);
      this.#table(value, depth + 1);
    }
  }

  #table(value: object, depth: number): void {
    if (Array.isArray(value)) {
      this.#list(value, depth);
    } else if (value instanceof Set) {
      this.#list([...value], depth);
    } else {
      this.#record(value instanceof Map ? Object.fromEntries(value) : value, depth);
    }
  }

  #list(items: unknown[], depth: number): void {
    this.writer.int32(Tag.list, items.length);

    for (const item of items) {
      this.value(item, depth);
    }
  }

  #record(record: object, depth: number): void {
    const keys = Object.keys(record);

    this.writer.int32(Tag.record, keys.length);

    for (const key of keys) {
      this.writer.text(Tag.string, key);
      this.value((record as Record<string, unknown>)[key], depth);
    }
  }
}

import { type CApi, LuaType, type Pointer } from "./c-api.js";

/** Enough to open the libraries, before the script's limit is known. */
const SETUP_BYTES = 1024 * 1024;

/**
 * Counts what Lua holds. Small blocks are served in hot-paths.wat, from the same count.
 *
 * When Lua is refused memory it collects garbage and asks again, except for the buffers in which
 * it builds strings. Refusing those would fail scripts for mere garbage. So buffers may overdraw,
 * and the next ordinary request, usually for the finished string, forces the collection.
 */
export class Allocator {
  readonly freeBytes = new WebAssembly.Global({ value: "i32", mutable: true }, SETUP_BYTES);

  readonly #buffers = new Set<Pointer>();
  #limitBytes = SETUP_BYTES;
  #bufferBytes = 0;
  /** The only userdata that a script can cause is the handle made just before a buffer. */
  #bufferIsNext = false;

  constructor(private readonly c: CApi) {}

  setLimit(limitBytes: number): void {
    this.freeBytes.value += limitBytes - this.#limitBytes;
    this.#limitBytes = limitBytes;
  }

  /** Has the contract of `lua_Alloc`. */
  allocate(block: Pointer, oldSizeOrType: number, newSize: number): Pointer {
    const isBuffer = block ? this.#buffers.has(block) : this.#startsBuffer(oldSizeOrType);
    const growth = newSize - (block ? oldSizeOrType : 0);
    const room = isBuffer ? this.#limitBytes - this.#bufferBytes : this.freeBytes.value;

    if (growth > Math.max(room, 0)) {
      return 0;
    }

    let moved = 0;

    if (newSize === 0) {
      this.c.free(block);
    } else {
      moved = this.c.realloc(block, newSize);

      if (!moved) {
        return 0;
      }
    }

    if (isBuffer) {
      this.#moveBuffer(block, moved, growth);
    }

    this.freeBytes.value -= growth;

    return moved;
  }

  #startsBuffer(type: number): boolean {
    const startsBuffer = this.#bufferIsNext && type === LuaType.nil;

    this.#bufferIsNext = type === LuaType.userdata;

    return startsBuffer;
  }

  #moveBuffer(from: Pointer, to: Pointer, growth: number): void {
    this.#bufferBytes += growth;
    this.#buffers.delete(from);

    if (to) {
      this.#buffers.add(to);
    }
  }
}

import type { CApi, Pointer, State } from "./c-api.js";
import { timeImports } from "./time.js";

/** Lua's LUAI_MAXSHORTLEN. */
const INTERNED_STRING_BYTES = 40;
const PAGE_BYTES = 64 * 1024;
/** Growing is slow, so each step adds at least this share of the present size. */
const GROWTH_SHARE = 0.5;

/** How a Lua error unwinds: Emscripten turns `longjmp` into a JavaScript exception. */
const LONGJMP = Symbol("longjmp");

/**
 * One instance of Lua's WebAssembly. It imports error unwinding, memory growth and the calendar.
 * Every other import throws, so there are no files, processes or environment to reach.
 */
export class Machine {
  readonly c: CApi;
  /** All of the VM's memory. Replaced whenever that grows, so never keep it across a call into C. */
  bytes: Buffer;
  /** A backstop against fragmentation. The allocator enforces the script's own limit. */
  maxBytes = Number.POSITIVE_INFINITY;

  readonly #scratch: Pointer;
  readonly #constants = new Map<string, Pointer>();

  constructor(lua: WebAssembly.Module) {
    this.c = new WebAssembly.Instance(lua, this.#imports(lua)).exports as unknown as CApi;
    this.bytes = Buffer.from(this.c.memory.buffer);

    this.c.emscripten_stack_init();
    this.c.__wasm_call_ctors();
    this.#scratch = this.c.malloc(INTERNED_STRING_BYTES);
  }

  /** Makes a C function pointer of a WebAssembly function. */
  pointerTo(fn: unknown): Pointer {
    return this.c.__indirect_function_table.grow(1, fn);
  }

  /** A C string that lasts as long as the machine. */
  constant(text: string): Pointer {
    let pointer = this.#constants.get(text);

    if (!pointer) {
      pointer = this.c.malloc(text.length + 1);
      this.bytes.write(`${text}\0`, pointer, "latin1");
      this.#constants.set(text, pointer);
    }

    return pointer;
  }

  readConstant(pointer: Pointer): string {
    return this.bytes.toString("latin1", pointer, this.bytes.indexOf(0, pointer));
  }

  /** Pushes part of `source` as a Lua string, without a second copy of it in the VM's memory. */
  pushBytes(L: State, source: Uint8Array, start: number, length: number): void {
    if (length <= INTERNED_STRING_BYTES) {
      const { bytes } = this;

      for (let offset = 0; offset < length; offset += 1) {
        bytes[this.#scratch + offset] = source[start + offset] as number;
      }

      this.c.lua_pushlstring(L, this.#scratch, length);

      return;
    }

    // Lua does not look into a longer string when it makes one, so that can be filled afterwards.
    this.c.lua_pushlstring(L, 0, length);
    this.bytes.set(source.subarray(start, start + length), this.c.lua_tolstring(L, -1, 0));
  }

  pushText(L: State, text: string): void {
    const bytes = Buffer.from(text);

    this.pushBytes(L, bytes, 0, bytes.length);
  }

  /** A view of the string at `index`, good until the next call into C. */
  viewString(L: State, index: number): Buffer {
    const start = this.c.lua_tolstring(L, index, this.#scratch);

    return this.bytes.subarray(start, start + this.bytes.readUInt32LE(this.#scratch));
  }

  /** Throws an error that Lua can catch. */
  raise(L: State, message: string): never {
    this.pushText(L, message);

    return this.c.lua_error(L);
  }

  #imports(lua: WebAssembly.Module): WebAssembly.Imports {
    const granted: WebAssembly.ModuleImports = {
      ...timeImports(this),
      // Fresh memory is zeroed, so writing nothing reports an empty environment.
      environ_sizes_get: () => 0,
      environ_get: () => 0,
      emscripten_resize_heap: (bytes: number) => this.#grow(bytes >>> 0),
      invoke_vii: (fn: Pointer, L: State, data: Pointer) => this.#protect(fn, L, data),
      _emscripten_throw_longjmp: () => {
        throw LONGJMP;
      },
    };

    const imports: WebAssembly.Imports = {};

    for (const { module, name } of WebAssembly.Module.imports(lua)) {
      const refuse = () => {
        throw new Error(`${name} is not available`);
      };

      imports[module] ??= {};
      imports[module][name] = granted[name] ?? refuse;
    }

    return imports;
  }

  /** The `setjmp` half of a protected call. Any other exception passes, and ends the script. */
  #protect(fn: Pointer, L: State, data: Pointer): void {
    const stackTop = this.c.stackSave();

    try {
      this.c.__indirect_function_table.get(fn)(L, data);
    } catch (thrown) {
      if (thrown !== LONGJMP) {
        throw thrown;
      }

      this.c.stackRestore(stackTop);
      this.c.setThrew(1, 0);
    }
  }

  #grow(neededBytes: number): boolean {
    if (neededBytes > this.maxBytes) {
      return false;
    }

    try {
      const missingBytes = Math.max(
        neededBytes - this.bytes.length,
        this.bytes.length * GROWTH_SHARE,
      );

      this.c.memory.grow(Math.ceil(missingBytes / PAGE_BYTES));
    } catch {
      return false;
    }

    this.bytes = Buffer.from(this.c.memory.buffer);

    return true;
  }
}

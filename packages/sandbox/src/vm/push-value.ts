import { LUA_MEMORY_ERROR, REFERENCED, Tag } from "../shared/protocol.js";
import type { CApi, State } from "./c-api.js";
import type { Machine } from "./machine.js";

/** A table, a key, a value, and one to work with. */
const SLOTS_PER_TABLE = 4;

/** Pushes a value that the host encoded. Must run protected: it can raise a memory error. */
export function pushValue(
  machine: Machine,
  L: State,
  encoded: Uint8Array,
  pushFunction?: (id: number) => void,
): void {
  const { c } = machine;

  // Holds the referenced tables by offset, and gives its slot to the value at the end.
  c.lua_createtable(L, 0, 0);

  new Decoder(machine, L, encoded, pushFunction).push();

  c.lua_copy(L, -1, -2);
  c.lua_settop(L, -2);
}

class Decoder {
  readonly #c: CApi;
  readonly #view: DataView;
  readonly #referencesIndex: number;
  #offset = 0;

  constructor(
    private readonly machine: Machine,
    private readonly L: State,
    private readonly encoded: Uint8Array,
    private readonly pushFunction?: (id: number) => void,
  ) {
    this.#c = machine.c;
    this.#view = new DataView(encoded.buffer, encoded.byteOffset);
    this.#referencesIndex = machine.c.lua_gettop(L);
  }

  push(): void {
    const { L } = this;
    const c = this.#c;
    const tagOffset = this.#advance(1);
    const tag = this.#view.getUint8(tagOffset);

    switch (tag) {
      case Tag.string: {
        const length = this.#int32();

        this.machine.pushBytes(L, this.encoded, this.#advance(length), length);
        break;
      }
      case Tag.int32:
        c.lua_pushinteger(L, BigInt(this.#int32()));
        break;
      case Tag.int64:
        c.lua_pushinteger(L, this.#view.getBigInt64(this.#advance(8), true));
        break;
      case Tag.float:
        c.lua_pushnumber(L, this.#view.getFloat64(this.#advance(8), true));
        break;
      case Tag.true:
      case Tag.false:
        c.lua_pushboolean(L, Number(tag === Tag.true));
        break;
      case Tag.nil:
        c.lua_pushnil(L);
        break;
      case Tag.reference:
        c.lua_rawgetp(L, this.#referencesIndex, this.#int32());
        break;
      case Tag.function:
        this.pushFunction?.(this.#int32());
        break;
      default:
        this.#pushTable(tag, tagOffset);
    }
  }

  #pushTable(tag: number, tagOffset: number): void {
    const { L } = this;
    const c = this.#c;
    const isList = (tag & ~REFERENCED) === Tag.list;
    const count = this.#int32();

    if (!c.lua_checkstack(L, SLOTS_PER_TABLE)) {
      this.machine.raise(L, LUA_MEMORY_ERROR);
    }

    c.lua_createtable(L, isList ? count : 0, isList ? 0 : count);

    // An empty table leaves the VM as a list, unless it has a metatable.
    if (!isList && count === 0) {
      c.lua_createtable(L, 0, 0);
      c.lua_setmetatable(L, -2);
    }

    if (tag & REFERENCED) {
      c.lua_pushvalue(L, -1);
      c.lua_rawsetp(L, this.#referencesIndex, tagOffset);
    }

    for (let position = 1; position <= count; position += 1) {
      this.push();

      if (isList) {
        c.lua_rawseti(L, -2, BigInt(position));
      } else {
        this.push();
        c.lua_rawset(L, -3);
      }
    }
  }

  #int32(): number {
    return this.#view.getInt32(this.#advance(4), true);
  }

  /** Moves past `count` bytes and gives their offset. */
  #advance(count: number): number {
    this.#offset += count;

    return this.#offset - count;
  }
}

import { Failure } from "../shared/failure.js";
import { formatMb, MAX_DEPTH, MAX_OUTBOUND_BYTES } from "../shared/limits.js";
import { LuaType, type Pointer, type State } from "./c-api.js";
import type { Machine } from "./machine.js";

type Key = string | number | boolean;

/** Roughly what the host pays to hold each, so that many small values use the budget up too. */
const VALUE_BYTES = 8;
const TABLE_BYTES = 64;
const MAX_PATH_CHARS = 120;

/**
 * Copies Lua values out, within one budget. It calls no metamethod, so no script code runs.
 * Throws a Failure that names the place of whatever cannot be copied.
 */
export class ValueReader {
  readonly #ancestors: Pointer[] = [];
  readonly #path: Key[] = [];
  #budgetBytes = MAX_OUTBOUND_BYTES;

  /** `subject` starts each message, as in "The returned value". */
  constructor(
    private readonly machine: Machine,
    private readonly L: State,
    private readonly subject: string,
  ) {}

  /** `index` counts from the bottom of the stack. */
  read(index: number): unknown {
    const { c } = this.machine;
    const type = c.lua_type(this.L, index);

    this.#spend(VALUE_BYTES);

    switch (type) {
      case LuaType.nil:
        return undefined;
      case LuaType.boolean:
        return c.lua_toboolean(this.L, index) !== 0;
      case LuaType.number:
        return this.#number(index);
      case LuaType.string:
        return this.#string(index);
      case LuaType.table:
        return this.#table(index);
      default:
        throw this.#refuse(`holds a ${this.machine.readConstant(c.lua_typename(this.L, type))}`);
    }
  }

  #number(index: number): number | string {
    const { c } = this.machine;
    const number = c.lua_tonumberx(this.L, index, 0);
    const losesDigits = !Number.isSafeInteger(number) && c.lua_isinteger(this.L, index);

    return losesDigits ? String(c.lua_tointegerx(this.L, index, 0)) : number;
  }

  #string(index: number): string {
    const bytes = this.machine.viewString(this.L, index);

    this.#spend(bytes.length);

    return bytes.toString();
  }

  #table(index: number): unknown {
    const { c } = this.machine;
    const address = c.lua_topointer(this.L, index);

    if (this.#ancestors.includes(address)) {
      throw this.#refuse("holds a table that contains itself (a cycle)");
    }

    if (this.#ancestors.length === MAX_DEPTH || !c.lua_checkstack(this.L, 2)) {
      throw new Failure("limit", `${this.subject} is nested more than ${MAX_DEPTH} levels deep.`);
    }

    this.#spend(TABLE_BYTES);
    this.#ancestors.push(address);

    const entries = this.#entries(index);

    this.#ancestors.pop();

    if (entries.length === 0 && this.#hasMetatable(index)) {
      return {};
    }

    return toList(entries) ?? this.#toRecord(entries);
  }

  #hasMetatable(index: number): boolean {
    const { c } = this.machine;
    const top = c.lua_gettop(this.L);
    const found = c.lua_getmetatable(this.L, index) !== 0;

    c.lua_settop(this.L, top);

    return found;
  }

  #entries(index: number): [Key, unknown][] {
    const { c } = this.machine;
    const entries: [Key, unknown][] = [];

    c.lua_pushnil(this.L);

    const keyIndex = c.lua_gettop(this.L);

    while (c.lua_next(this.L, index)) {
      if (c.lua_type(this.L, keyIndex) === LuaType.table) {
        throw this.#refuse("uses a table as a key");
      }

      const key = this.read(keyIndex) as Key;

      this.#path.push(key);
      entries.push([key, this.read(keyIndex + 1)]);
      this.#path.pop();

      c.lua_settop(this.L, keyIndex);
    }

    return entries;
  }

  /** Keys are sorted, since Lua's own order changes from run to run. `__proto__` is a plain key. */
  #toRecord(entries: [Key, unknown][]): object {
    entries.sort(([left], [right]) => (String(left) < String(right) ? -1 : 1));

    const record = Object.fromEntries(entries);

    if (Object.keys(record).length < entries.length) {
      throw this.#refuse('has two keys that read the same, such as 1 and "1"');
    }

    return record;
  }

  #spend(bytes: number): void {
    this.#budgetBytes -= bytes;

    if (this.#budgetBytes < 0) {
      const size = formatMb(MAX_OUTBOUND_BYTES);

      throw new Failure("limit", `${this.subject} is larger than ${size}. Pass on less.`);
    }
  }

  #refuse(problem: string): Failure {
    const path = this.#path.join(".").slice(0, MAX_PATH_CHARS);

    return new Failure(
      "script",
      `${this.subject} ${problem}${path && ` at ${path}`}. Only nil, booleans, numbers, strings and tables of them can leave a script.`,
    );
  }
}

/** A table is a list if its keys are exactly 1 to n. So is an empty one: scripts mostly build lists. */
function toList(entries: [Key, unknown][]): unknown[] | undefined {
  const list: unknown[] = entries.map(() => undefined);

  for (const [key, value] of entries) {
    if (typeof key !== "number" || !Number.isInteger(key) || key < 1 || key > list.length) {
      return undefined;
    }

    list[key - 1] = value;
  }

  return list;
}

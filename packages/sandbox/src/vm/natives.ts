import { Allocator } from "./allocator.js";
import { type Pointer, type State, upvalueIndex } from "./c-api.js";
import { truncateArguments } from "./fractions.js";
import hotPathsWasm from "./hot-paths.wat";
import type { Machine } from "./machine.js";

/** A Lua C function: takes its arguments from the stack and gives the number of its results. */
type Native = (L: State) => number;

const hotPaths = new WebAssembly.Module(hotPathsWasm);

/** Everything that C calls back into. */
export class Natives {
  readonly allocator: Allocator;
  readonly allocate: Pointer;

  readonly #functions: Native[] = [];
  readonly #dispatch: Pointer;
  readonly #tolerateFractions: Pointer;

  constructor(private readonly machine: Machine) {
    const { c } = machine;

    this.allocator = new Allocator(c);

    const { exports } = new WebAssembly.Instance(hotPaths, {
      c: c as unknown as WebAssembly.ModuleImports,
      js: {
        freeBytes: this.allocator.freeBytes,
        allocate: (block: Pointer, oldSize: number, newSize: number) =>
          this.allocator.allocate(block, oldSize, newSize >>> 0),
        truncate: (L: State) => truncateArguments(machine, L),
        dispatch: (L: State) => this.#functions[c.lua_touserdata(L, upvalueIndex(1))]?.(L),
      },
    });

    this.allocate = machine.pointerTo(exports.allocate);
    this.#dispatch = machine.pointerTo(exports.dispatch);
    this.#tolerateFractions = machine.pointerTo(exports.tolerateFractions);
  }

  push(L: State, native: Native): void {
    const { c } = this.machine;

    c.lua_pushlightuserdata(L, this.#functions.push(native) - 1);
    c.lua_pushcclosure(L, this.#dispatch, 1);
  }

  /** Lua's `tolerate_fractions(fn, first, last)`: see fractions.ts. */
  tolerateFractions(L: State): number {
    const { c } = this.machine;

    c.lua_settop(L, 3);
    c.lua_pushlightuserdata(L, c.lua_tocfunction(L, 1));
    c.lua_pushvalue(L, 2);
    c.lua_pushvalue(L, 3);
    c.lua_pushcclosure(L, this.#tolerateFractions, 3);

    return 1;
  }
}

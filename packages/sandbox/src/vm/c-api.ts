/** An address in the VM's memory. */
export type Pointer = number;
/** A `lua_State *`: the main thread or a coroutine. */
export type State = Pointer;

export const LuaType = { nil: 0, boolean: 1, number: 3, string: 4, table: 5, userdata: 7 } as const;
export const LuaStatus = { ok: 0, memory: 4 } as const;

const REGISTRY_INDEX = -1_001_000;

export function upvalueIndex(position: number): number {
  return REGISTRY_INDEX - position;
}

/** The exports of wasmoon's `glue.wasm` that are used: Lua 5.4's C API, and Emscripten's runtime. */
export interface CApi {
  memory: WebAssembly.Memory;
  __indirect_function_table: WebAssembly.Table;
  __wasm_call_ctors(): void;
  emscripten_stack_init(): void;
  stackSave(): Pointer;
  stackRestore(top: Pointer): void;
  setThrew(threw: number, value: number): void;
  malloc(size: number): Pointer;
  realloc(block: Pointer, size: number): Pointer;
  free(block: Pointer): void;

  lua_newstate(allocator: Pointer, userData: Pointer): State;
  lua_gettop(L: State): number;
  lua_settop(L: State, index: number): void;
  lua_checkstack(L: State, slots: number): number;
  lua_copy(L: State, from: number, to: number): void;
  lua_type(L: State, index: number): number;
  lua_typename(L: State, type: number): Pointer;
  lua_isinteger(L: State, index: number): number;

  lua_toboolean(L: State, index: number): number;
  lua_tonumberx(L: State, index: number, isNumber: Pointer): number;
  lua_tointegerx(L: State, index: number, isInteger: Pointer): bigint;
  lua_tolstring(L: State, index: number, length: Pointer): Pointer;
  lua_tocfunction(L: State, index: number): Pointer;
  lua_touserdata(L: State, index: number): Pointer;
  lua_topointer(L: State, index: number): Pointer;

  lua_pushnil(L: State): void;
  lua_pushboolean(L: State, value: number): void;
  lua_pushnumber(L: State, value: number): void;
  lua_pushinteger(L: State, value: bigint): void;
  lua_pushlstring(L: State, bytes: Pointer, length: number): void;
  lua_pushlightuserdata(L: State, value: Pointer): void;
  lua_pushcclosure(L: State, fn: Pointer, upvalues: number): void;
  lua_pushvalue(L: State, index: number): void;

  lua_createtable(L: State, items: number, fields: number): void;
  lua_getmetatable(L: State, index: number): number;
  lua_setmetatable(L: State, index: number): number;
  lua_next(L: State, index: number): number;
  lua_rawset(L: State, index: number): void;
  lua_rawseti(L: State, index: number, key: bigint): void;
  lua_rawgetp(L: State, index: number, key: Pointer): number;
  lua_rawsetp(L: State, index: number, key: Pointer): void;

  lua_error(L: State): never;
  lua_pcallk(L: State, args: number, results: number, handler: number, ctx: 0, k: 0): number;
  luaL_loadbufferx(L: State, code: Pointer, size: number, name: Pointer, mode: Pointer): number;
  luaL_requiref(L: State, name: Pointer, open: Pointer, makeGlobal: number): void;
  luaL_tolstring(L: State, index: number, length: Pointer): Pointer;
  luaL_callmeta(L: State, index: number, name: Pointer): number;
  luaL_where(L: State, level: number): void;

  luaopen_base(L: State): number;
  luaopen_coroutine(L: State): number;
  luaopen_table(L: State): number;
  luaopen_string(L: State): number;
  luaopen_utf8(L: State): number;
  luaopen_math(L: State): number;
  luaopen_os(L: State): number;
}

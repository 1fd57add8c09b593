import type { State } from "./c-api.js";
import { readMessage } from "./errors.js";
import type { HostLink } from "./host-link.js";
import type { Machine } from "./machine.js";
import type { Natives } from "./natives.js";
import preludeSource from "./prelude.lua";

const TAB = Buffer.from("\t");
const NEWLINE = Buffer.from("\n");
const PRELUDE = Buffer.from(preludeSource);

/** Opens the safe libraries and runs the prelude. Leaves the prelude's result on the stack. */
export function openLibraries(machine: Machine, L: State, natives: Natives, host: HostLink): void {
  const { c } = machine;

  const libraries = {
    _G: c.luaopen_base,
    coroutine: c.luaopen_coroutine,
    table: c.luaopen_table,
    string: c.luaopen_string,
    utf8: c.luaopen_utf8,
    math: c.luaopen_math,
    os: c.luaopen_os,
  };

  for (const [name, open] of Object.entries(libraries)) {
    c.luaL_requiref(L, machine.constant(name), machine.pointerTo(open), 1);
    c.lua_settop(L, -2);
  }

  function print(thread: State): number {
    const count = c.lua_gettop(thread);

    for (let index = 1; index <= count; index += 1) {
      c.luaL_tolstring(thread, index, 0);

      if (index > 1) {
        host.output.append(TAB);
      }

      host.output.append(machine.viewString(thread, -1));
      c.lua_settop(thread, count);
    }

    host.output.append(NEWLINE);

    return 0;
  }

  function clock(thread: State): number {
    c.lua_pushnumber(thread, host.usedMs() / 1000);

    return 1;
  }

  loadText(machine, L, "prelude", PRELUDE);
  natives.push(L, print);
  natives.push(L, clock);
  natives.push(L, (thread) => natives.tolerateFractions(thread));
  c.lua_pushnumber(L, Math.floor(Math.random() * Number.MAX_SAFE_INTEGER));

  if (c.lua_pcallk(L, 4, 1, 0, 0, 0)) {
    throw new Error(readMessage(machine, L));
  }
}

/** Compiles source, never bytecode. Pushes the function or a message, and gives Lua's status. */
export function loadText(machine: Machine, L: State, name: string, source: Buffer): number {
  const { c } = machine;
  const chunkName = machine.constant(`=${name}`);
  const mode = machine.constant("t");
  const code = c.malloc(source.length);

  machine.bytes.set(source, code);

  const status = c.luaL_loadbufferx(L, code, source.length, chunkName, mode);

  c.free(code);

  return status;
}

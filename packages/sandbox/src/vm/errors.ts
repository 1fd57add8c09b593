import { Failure } from "../shared/failure.js";
import { MAX_ERROR_BYTES } from "../shared/limits.js";
import { CHUNK_NAME } from "../shared/protocol.js";
import { LuaType, type State } from "./c-api.js";
import type { Machine } from "./machine.js";
import { ValueReader } from "./value-reader.js";

const SEARCHED_LEVELS = 20;
const PRELUDE_LOCATION = /^prelude:\d+: /;
/** Each coroutine or `error` that passes a message on puts its own line in front. */
const REPEATED_LOCATION = /^(\w+:\d+: )\1+/;

/** The message handler of a script: whatever was raised becomes text that starts with a line. */
export function describeError(machine: Machine, L: State): number {
  const text = errorText(machine, L).replace(PRELUDE_LOCATION, "").replace(REPEATED_LOCATION, "$1");

  machine.pushText(L, isLocated(text) ? text : scriptLocation(machine, L) + text);

  return 1;
}

/** The innermost line of the script that is running, as in `script:3: `. */
export function scriptLocation(machine: Machine, L: State): string {
  for (let level = 1; level <= SEARCHED_LEVELS; level += 1) {
    machine.c.luaL_where(L, level);

    const location = readMessage(machine, L);

    machine.c.lua_settop(L, -2);

    if (isLocated(location)) {
      return location;
    }
  }

  return "";
}

/** The string on top of the stack, cut to a length that suits a message. */
export function readMessage(machine: Machine, L: State): string {
  const bytes = machine.viewString(L, -1);

  return bytes.toString("utf8", 0, MAX_ERROR_BYTES) + (bytes.length > MAX_ERROR_BYTES ? "…" : "");
}

function isLocated(text: string): boolean {
  return text.startsWith(`${CHUNK_NAME}:`);
}

function errorText(machine: Machine, L: State): string {
  const { c } = machine;
  const isTable = c.lua_type(L, 1) === LuaType.table;

  if (isTable && !c.luaL_callmeta(L, 1, machine.constant("__tostring"))) {
    return tableText(machine, L);
  }

  c.luaL_tolstring(L, -1, 0);

  return readMessage(machine, L);
}

function tableText(machine: Machine, L: State): string {
  try {
    return JSON.stringify(new ValueReader(machine, L, "The error").read(1));
  } catch (error) {
    if (error instanceof Failure) {
      return error.message;
    }

    throw error;
  }
}

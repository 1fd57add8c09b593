import { LuaType, type State, upvalueIndex } from "./c-api.js";
import type { Machine } from "./machine.js";

const CONVERSION = /%[-+ #\d.]*(.)/gs;
const INTEGER_CONVERSIONS = "cdioxX";

/**
 * Lua 5.1 cut the fraction off an argument that had to be whole, where 5.4 raises an error. This
 * does the same to the running function's arguments. Its second upvalue is the position of the
 * first whole argument, or nil where a format string decides.
 */
export function truncateArguments(machine: Machine, L: State): void {
  const { c } = machine;
  const first = c.lua_tonumberx(L, upvalueIndex(2), 0);
  const wholeInFormat = first ? undefined : integerPositions(machine, L);

  for (let index = c.lua_gettop(L); index >= Math.max(first, 1); index -= 1) {
    const isFloat = c.lua_type(L, index) === LuaType.number && !c.lua_isinteger(L, index);

    if (isFloat && (wholeInFormat?.includes(index) ?? true)) {
      c.lua_pushnumber(L, Math.trunc(c.lua_tonumberx(L, index, 0)));
      c.lua_copy(L, -1, index);
      c.lua_settop(L, -2);
    }
  }
}

function integerPositions(machine: Machine, L: State): number[] {
  const format = machine.viewString(L, 1).toString("latin1");
  const argumentCount = machine.c.lua_gettop(L);
  const positions: number[] = [];
  let position = 1;

  for (const [, conversion = ""] of format.matchAll(CONVERSION)) {
    if (conversion !== "%") {
      position += 1;
    }

    if (INTEGER_CONVERSIONS.includes(conversion)) {
      positions.push(position);
    }

    if (position === argumentCount) {
      break;
    }
  }

  return positions;
}

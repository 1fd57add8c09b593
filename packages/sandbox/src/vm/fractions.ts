import { LuaType, type State, upvalueIndex } from "./c-api.js";
import type { Machine } from "./machine.js";

const CONVERSION = /%[-+ #\d.]*(.)/gs;
const INTEGER_CONVERSIONS = "cdioxX";

/**
 * Lua 5.1 cut the fraction off an argument that had to be whole, where 5.4 raises an error. This
 * does the same to the running function's arguments. Upvalues 2 and 3 are the positions of the
 * first whole argument (nil: a format string decides) and the last (nil: all the rest).
 */
export function truncateArguments(machine: Machine, L: State): void {
  const { c } = machine;
  const first = c.lua_tonumberx(L, upvalueIndex(2), 0);
  const last = Math.min(c.lua_tonumberx(L, upvalueIndex(3), 0) || Infinity, c.lua_gettop(L));
  const wholeInFormat = first ? undefined : integerPositions(machine, L);

  for (let index = first || 1; index <= last; index += 1) {
    const isFloat = c.lua_type(L, index) === LuaType.number && !c.lua_isinteger(L, index);

    if (isFloat && (wholeInFormat?.has(index) ?? true)) {
      c.lua_pushnumber(L, Math.trunc(c.lua_tonumberx(L, index, 0)));
      c.lua_copy(L, -1, index);
      c.lua_settop(L, -2);
    }
  }
}

function integerPositions(machine: Machine, L: State): Set<number> {
  const format = machine.viewString(L, 1).toString("latin1");
  const argumentCount = machine.c.lua_gettop(L);
  const positions = new Set<number>();
  let position = 1;

  for (const [, conversion = ""] of format.matchAll(CONVERSION)) {
    if (conversion !== "%") {
      position += 1;
    }

    if (INTEGER_CONVERSIONS.includes(conversion)) {
      positions.add(position);
    }

    if (position === argumentCount) {
      break;
    }
  }

  return positions;
}

-- Runs before every script: takes away what is unsafe and adds what Lua 5.1 had.
local print, clock, tolerate_fractions, seed = ...
local load_any, next, type, error, math = load, next, type, error, math

_G.print = print
dofile, loadfile, string.dump = nil
os = { clock = clock, date = os.date, difftime = os.difftime, time = os.time }

-- Lua does not verify bytecode.
function load(chunk, name, _, ...)
  return load_any(chunk, name, "t", ...)
end

local find, sub, gmatch = string.find, string.sub, string.gmatch

local function nonempty_lines(text)
  local start, length = 1, #text

  return function()
    while start <= length do
      local first = start

      start = (find(text, "\n", first, true) or length + 1) + 1

      if start > first + 1 then
        return sub(text, first, start - 2)
      end
    end
  end
end

-- Most scripts split lines with this one pattern, and a plain search is much quicker than matching.
function string.gmatch(text, pattern, init)
  if pattern == "[^\n]+" and init == nil and type(text) == "string" then
    return nonempty_lines(text)
  end

  -- Not a tail call, so that an error still names the function.
  return (gmatch(text, pattern, init))
end

-- Each with the positions of its whole arguments: the first, and the last if others follow.
string.format = tolerate_fractions(string.format)
string.byte = tolerate_fractions(string.byte, 2)
string.char = tolerate_fractions(string.char, 1)
string.rep = tolerate_fractions(string.rep, 2, 2)
string.sub = tolerate_fractions(string.sub, 2)
table.concat = tolerate_fractions(table.concat, 3)
table.remove = tolerate_fractions(table.remove, 2)
table.unpack = tolerate_fractions(table.unpack, 2)
os.difftime = tolerate_fractions(os.difftime, 1)

local date, tonumber = tolerate_fractions(os.date, 2), tonumber

-- The host's calendar ends here, and has no way to tell C so.
function os.date(format, time)
  local seconds = tonumber(time) or 0

  if seconds > 8.6e12 or seconds < -8.6e12 then
    error("bad argument #2 to 'date' (out of range: give seconds since 1970)", 2)
  end

  return date(format, time)
end

loadstring = load
unpack = table.unpack
string.gfind = string.gmatch
math.mod = math.fmod
math.atan2 = math.atan

function math.pow(base, exponent)
  return base ^ exponent
end

function math.log10(x)
  return math.log(x, 10)
end

function math.ldexp(mantissa, exponent)
  return mantissa * 2.0 ^ exponent
end

function table.getn(list)
  if type(list) ~= "table" then
    error("bad argument #1 to 'getn' (table expected, got " .. type(list) .. ")", 2)
  end

  return #list
end

function table.maxn(list)
  local highest = 0

  for key in next, list do
    if type(key) == "number" and key > highest then
      highest = key
    end
  end

  return highest
end

-- These two keep their state in upvalues, which tolerate_fractions would hide.
for _, name in ipairs({ "random", "randomseed" }) do
  local original, modf = math[name], math.modf

  math[name] = function(first, second)
    if second then
      return original((modf(first)), (modf(second)))
    elseif first then
      return original((modf(first)))
    end

    return original()
  end
end

math.randomseed(seed)

-- Makes the metatable of string buffers now, so that a buffer always follows its handle directly.
string.rep(" ", 1024)

-- Called with the host's globals.
return function(globals)
  for name, value in next, globals do
    _G[name] = value
  end
end

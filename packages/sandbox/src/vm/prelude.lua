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

-- Each with the position of its first whole argument.
string.format = tolerate_fractions(string.format)
string.byte = tolerate_fractions(string.byte, 2)
string.char = tolerate_fractions(string.char, 1)
string.rep = tolerate_fractions(string.rep, 2)
string.sub = tolerate_fractions(string.sub, 2)
table.concat = tolerate_fractions(table.concat, 3)
table.remove = tolerate_fractions(table.remove, 2)
table.unpack = tolerate_fractions(table.unpack, 2)
os.date = tolerate_fractions(os.date, 2)
os.difftime = tolerate_fractions(os.difftime, 1)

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

math.randomseed(seed)

-- Makes the metatable of string buffers now, so that a buffer always follows its handle directly.
string.rep(" ", 1024)

-- Called with the host's globals.
return function(globals)
  for name, value in next, globals do
    _G[name] = value
  end
end

import fc from "fast-check";
import { expect, test } from "vitest";
import { useSandbox } from "./support.js";

const { evaluate, failure } = useSandbox({ maxWorkers: 1 });

test("nothing leads outside", async () => {
  const code = `return { io, debug, package, require, dofile, loadfile, string.dump, ("").dump }`;
  const osNames =
    "local t = {} for name in pairs(os) do t[#t + 1] = name end table.sort(t) return t";

  expect(await evaluate(code)).toEqual([]);
  expect(await evaluate(osNames)).toEqual(["clock", "date", "difftime", "time"]);
});

test("bytecode is refused however it is offered", async () => {
  for (const call of ["load('\\27LuaT', 'x', 'bt')", "loadstring('\\27LuaT')"]) {
    expect(await evaluate(`return select(2, ${call})`)).toMatch(/binary chunk/);
  }

  expect((await failure("\x1bLuaT")).message).toMatch(/binary chunk/);
});

test("a script leaves nothing for the next", async () => {
  const first = await evaluate("left = 1 string.upper = nil return math.random(1 << 50)");
  const second = await evaluate("assert(not left and string.upper) return math.random(1 << 50)");

  expect(second).not.toBe(first);
});

test.each([
  ["load('return x', 'n', 't', { x = 4 })()", 4],
  ["loadstring('return type(print)')()", "function"],
  ["{ unpack({ 1, 2, 3 }, 2) }", [2, 3]],
  ["table.getn({ 5, 6 })", 2],
  ["table.maxn({ [9] = 1, a = 2 })", 9],
  ["{ math.pow(3, 2), math.log10(100), math.mod(9, 4), math.ldexp(3, 2) }", [9, 2, 1, 12]],
  ["string.gfind('ab 12', '%d+')()", "12"],
  [
    "('%d%% %.2f %5.1f %x %s %03i'):format(-9.9, 1.255 + 1e-3, 2.75 + 0.01, 255.5, 0.5, 7.7)",
    "-9% 1.26   2.8 ff 0.5 007",
  ],
  ["('abcdef'):sub(5 / 2, 9 / 2)", "bcd"],
  ["string.rep(1.5, 2.9, 0.5)", "1.50.51.5"],
  ["table.concat({ 1.5, 2, 3 }, ',', 1, 5 / 2)", "1.5,2"],
  ["os.date('!%H:%M:%S', 3661.9)", "01:01:01"],
  ["math.random(3 / 2, 1.9)", 1],
  ["math.type(math.random())", "float"],
  ["pcall(math.randomseed, os.clock() + 0.5)", true],
])("Lua 5.1: %s", async (expression, expected) => {
  expect(await evaluate(`return ${expression}`)).toEqual(expected);
});

const FORMAT =
  "%a %A %b %B|%c|%C %d %D %e %F %g %G %h %H %I %j %m %M %p|%r|%R %S %T %u %U %V %w %W %x %X %y %Y %z %Z %% %Ey %Od%n%t";

// Expected values are from GNU date in the C locale.
test.each([
  [
    0,
    "Thu Thursday Jan January|Thu Jan  1 00:00:00 1970|19 01 01/01/70  1 1970-01-01 70 1970 Jan 00 12 001 01 00 AM|12:00:00 AM|00:00 00 00:00:00 4 00 01 4 00 01/01/70 00:00:00 70 1970 +0000 UTC % 70 01\n\t",
  ],
  [
    1609677296,
    "Sun Sunday Jan January|Sun Jan  3 12:34:56 2021|20 03 01/03/21  3 2021-01-03 20 2020 Jan 12 12 003 01 34 PM|12:34:56 PM|12:34 56 12:34:56 7 01 53 0 00 01/03/21 12:34:56 21 2021 +0000 UTC % 21 03\n\t",
  ],
  [
    1735603199,
    "Mon Monday Dec December|Mon Dec 30 23:59:59 2024|20 30 12/30/24 30 2024-12-30 25 2025 Dec 23 11 365 12 59 PM|11:59:59 PM|23:59 59 23:59:59 1 52 01 1 53 12/30/24 23:59:59 24 2024 +0000 UTC % 24 30\n\t",
  ],
  [
    -34560000,
    "Wed Wednesday Nov November|Wed Nov 27 00:00:00 1968|19 27 11/27/68 27 1968-11-27 68 1968 Nov 00 12 332 11 00 AM|12:00:00 AM|00:00 00 00:00:00 3 47 48 3 48 11/27/68 00:00:00 68 1968 +0000 UTC % 68 27\n\t",
  ],
  [
    4107542400,
    "Mon Monday Mar March|Mon Mar  1 00:00:00 2100|21 01 03/01/00  1 2100-03-01 00 2100 Mar 00 12 060 03 00 AM|12:00:00 AM|00:00 00 00:00:00 1 09 09 1 09 03/01/00 00:00:00 00 2100 +0000 UTC % 00 01\n\t",
  ],
])("os.date formats %i in full", async (seconds, expected) => {
  expect(await evaluate("return os.date(format, seconds)", { format: `!${FORMAT}`, seconds })).toBe(
    expected,
  );
});

test("os.time undoes os.date, and normalises its table", async () => {
  const code = `
    local overflowing = { year = 2023, month = 14, day = 30 }
    os.time(overflowing)
    return { os.time(os.date("*t", 1720000000)), overflowing.year, overflowing.yday }`;

  expect(await evaluate(code)).toEqual([1720000000, 2024, 61]);
});

test("splitting lines gives what an equivalent pattern gives", async () => {
  const texts = fc.sample(fc.string({ unit: fc.constantFrom("a", "é", "\n", "\r", "\0") }), {
    seed: 1,
    numRuns: 300,
  });

  const code = `
    local function split(text, pattern)
      local lines = {}
      for line in text:gmatch(pattern) do lines[#lines + 1] = line end
      return lines
    end

    local quick, general = {}, {}
    for index, text in ipairs(texts) do
      quick[index], general[index] = split(text, "[^\\n]+"), split(text, "[^\\n\\n]+")
    end
    return { quick, general }`;

  const expected = texts.map((text) => text.split("\n").filter(Boolean));

  expect(await evaluate(code, { texts })).toEqual([expected, expected]);
  expect((await failure("\nstring.gmatch(nil, 'x')")).message).toMatch(
    /2: bad argument #1 to 'gmatch'/,
  );
});

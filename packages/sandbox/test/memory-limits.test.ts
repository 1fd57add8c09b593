import { expect, test } from "vitest";
import { useSandbox } from "./support.js";

const MB = 1024 * 1024;
const { sandbox, evaluate, failure } = useSandbox({ memoryBytes: 8 * MB });

test.each([
  ["one string", "return ('ab'):rep(1 << 28)"],
  ["a doubling string", "local s = '.' repeat s = s .. s until false"],
  ["one list just over the limit", "local t = {} for i = 1, 500000 do t[i] = true end"],
  ["small tables", "local chain repeat chain = { chain } until false"],
  ["closures", "local f repeat local g = f f = function() return g end until false"],
  ["keys", "local t = {} for i = 1, math.huge do t['k' .. i] = i end"],
  ["a substitution", "local s = ('x'):rep(1e5) return s:gsub('.', s)"],
  ["nested buffers", "local s = ('x'):rep(1e6) .. '!' function f() return s:gsub('!', f) end f()"],
  ["a coroutine", "coroutine.wrap(function() return ('x'):rep(1e8) end)()"],
  ["host results", "local t, s = {}, ('x'):rep(1e5) repeat t[#t + 1] = echo(s) until false"],
  ["a stopped collector", "collectgarbage('stop') local t repeat t = { t } until false"],
])("too much memory in %s ends the script", async (_, code) => {
  expect(await failure(code)).toEqual({ code: "memory", message: expect.stringContaining("8 MB") });
});

test("host values count, as globals and as results", async () => {
  const text = "x".repeat(9 * MB);
  const rows = Array.from({ length: 200_000 }, () => ({ a: 1 }));

  for (const value of [text, rows]) {
    expect((await failure("return 1", { value })).code).toBe("memory");
    expect((await failure("get()", { get: () => value })).code).toBe("memory");
    expect(await evaluate("return (pcall(get))", { get: () => value })).toBe(false);
  }
});

test("a script can recover from a refusal", async () => {
  const code =
    "for _ = 1, 20 do assert(not pcall(string.rep, 'x', 1e7)) end return #('x'):rep(3e6)";

  expect(await evaluate(code)).toBe(3e6);
});

test.each([
  "live[1]:reverse()",
  "table.concat({ live[1], i })",
  "live[1]:gsub('$', function() return ('y'):rep(2000) end)",
  "('%s%d'):format(live[1], i)",
  "echo(live[1])",
])("garbage from %s does not count", async (expression) => {
  const code = `
    local live = {}
    for i = 1, 24 do live[i] = ('x'):rep(1 << 18) end
    for i = 1, 40 do local _ = ${expression} end
    return #live`;

  expect(await evaluate(code)).toBe(24);
});

test.each([
  "local function f() return f() + 1 end f()",
  "local t = setmetatable({}, { __newindex = function(t, k) t[k + 1] = 1 end }) t[1] = 1",
  "local function f() coroutine.wrap(f)() end f()",
  "local function f() return (('a'):gsub('a', f)) end f()",
  "local function f() table.sort({ 1, 2 }, f) end f()",
  "local function f() print(setmetatable({}, { __tostring = f })) end f()",
  "local function f() ('%s'):format(setmetatable({}, { __tostring = f })) end f()",
  "assert(load('x = ' .. ('{'):rep(3000)))",
  "('a'):rep(1000):match(('a?'):rep(1000))",
])("endless depth is an error: %s", async (code) => {
  expect(["script", "memory"]).toContain((await failure(code)).code);
});

test("output is cut with a notice, and the next script starts with none", async () => {
  const { output } = await sandbox.run("for _ = 1, 3000 do print(('x'):rep(999)) end");

  expect(output.slice(MB)).toBe("\n[output cut at 1 MB]\n");
  expect((await sandbox.run("print()")).output).toBe("\n");
});

test("an oversized source is refused", async () => {
  expect((await failure(" ".repeat(9 * MB))).code).toBe("limit");
});

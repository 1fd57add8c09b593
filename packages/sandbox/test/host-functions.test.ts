import { expect, test } from "vitest";
import { useSandbox } from "./support.js";

const { evaluate, failure } = useSandbox();

test("functions nest, and get their arguments in order", async () => {
  const calls = [];
  const a = { b: { c: { record: (...args) => calls.push(args) } } };

  expect(await evaluate("return a.b.c.record(1, nil, { x = 'y' }, nil)", { a })).toBe(1);
  expect(calls).toEqual([[1, undefined, { x: "y" }, undefined]]);
});

test.each([
  ["gsub", "return (('ab'):gsub('.', function(c) return echo(c:upper()) end))", "AB"],
  [
    "sort",
    "local t = { 2, 1 } table.sort(t, function(a, b) return echo(a < b) end) return t",
    [1, 2],
  ],
  [
    "a metamethod",
    "return setmetatable({}, { __index = function(_, k) return echo(k) end }).z",
    "z",
  ],
  ["a coroutine", "return coroutine.wrap(function() coroutine.yield(echo(5)) end)()", 5],
  ["an error handler", "return select(2, xpcall(error, echo, 'caught'))", "caught"],
  [
    "a finalizer",
    "setmetatable({}, { __gc = function() x = echo(6) end }) collectgarbage() return x",
    6,
  ],
])("a call works inside %s", async (_, code, expected) => {
  expect(await evaluate(code)).toEqual(expected);
});

test.each([
  ["thrown", () => JSON.parse("{}").a.b, /Cannot read/],
  ["rejected", () => Promise.reject(new Error("no such order")), /^no such order$/],
  ["not an Error", () => Promise.reject("plain"), /^plain$/],
])("a host error can be caught when %s", async (_, fail, message) => {
  expect(await evaluate("return select(2, pcall(fail))", { fail })).toMatch(message);
});

test("an uncaught host error names the calling line", async () => {
  const fail = () => Promise.reject(new Error("refused"));

  expect(await failure("local a = 1\nfail(a)", { fail })).toEqual({
    code: "script",
    message: "script:2: refused\n  line 2: fail(a)",
  });
});

test("an argument that cannot be copied is an error to catch, and the host is not called", async () => {
  let calls = 0;

  expect(await evaluate("return (pcall(count, { print }))", { count: () => calls++ })).toBe(false);
  expect(calls).toBe(0);
});

test("many calls keep their answers apart", async () => {
  expect(await evaluate("for i = 1, 3000 do assert(echo(i) == i) end return true")).toBe(true);
});

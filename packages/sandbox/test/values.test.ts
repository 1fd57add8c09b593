import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { useSandbox } from "./support.js";

const { evaluate, failure } = useSandbox();

describe("leaving Lua", () => {
  test.each([
    ["nil", undefined],
    ["1, 2", 1],
    ["false", false],
    ["0 / 0", Number.NaN],
    ["-math.huge", Number.NEGATIVE_INFINITY],
    ["(1 << 53) - 1", Number.MAX_SAFE_INTEGER],
    ["math.mininteger", "-9223372036854775808"],
    ["2 ^ 70", 2 ** 70],
    ["'x\\0y'", "x\0y"],
    ["'a\\xffb'", "a\uFFFDb"],
    ["'\\u{FEFF}😀'", "\uFEFF😀"],
    ["{}", []],
    ["setmetatable({}, {})", {}],
    ["echo({ list = {}, record = setmetatable({}, {}) })", { list: [], record: {} }],
    ["{ [2] = 'b', [1] = 'a' }", ["a", "b"]],
    ["{ 'a', nil, 'c' }", { 1: "a", 3: "c" }],
    ["{ [1 << 40] = 1 }", { [2 ** 40]: 1 }],
    ["{ 'a', n = 1, [0.5] = 2, [true] = 3 }", { 1: "a", n: 1, 0.5: 2, true: 3 }],
    ["setmetatable({ a = 1 }, { __pairs = error, __index = error, __len = error })", { a: 1 }],
  ])("%s", async (expression, expected) => {
    expect(await evaluate(`return ${expression}`)).toEqual(expected);
  });

  test("keys come in a fixed order", async () => {
    expect(Object.keys(await evaluate("return { c = 1, a = 1, b = 1 }"))).toEqual(["a", "b", "c"]);
  });

  test("__proto__ is an ordinary key", async () => {
    const value = await evaluate("return echo({ __proto__ = { root = true } })");

    expect(JSON.stringify(value)).toBe('{"__proto__":{"root":true}}');
    expect(value.root).toBeUndefined();
  });

  test.each([
    ["local a = {} a.b = { a } return a", "script", /cycle\) at b\.1/],
    ["return { run = { print } }", "script", /a function at run\.1/],
    ["return coroutine.create(print)", "script", /a thread/],
    ["return { [{}] = 1 }", "script", /table as a key/],
    ["return { 1, ['1'] = 2 }", "script", /two keys/],
    ["local t for _ = 1, 65 do t = { t } end return t", "limit", /64 levels/],
    ["local t = {} for _ = 1, 50 do t = { a = t, b = t } end return t", "limit", /8 MB/],
    ["local s = ('x'):rep(3e6) return { s, s, s }", "limit", /8 MB/],
    ["local s = ('x'):rep(3e6)\necho(s, s, s)", "script", /^script:2: An argument is larger/],
  ])("%s is refused", async (code, errorCode, message) => {
    expect(await failure(code)).toEqual({
      code: errorCode,
      message: expect.stringMatching(message),
    });
  });
});

describe("entering Lua", () => {
  test.each([
    [null, "value == nil"],
    [2 ** 40, "math.type(value) == 'integer' and value == 1 << 40"],
    [1e300, "value == 1e300"],
    [Number.NaN, "value ~= value"],
    [2n ** 62n + 1n, "value == (1 << 62) + 1"],
    [2n ** 64n, "value == '18446744073709551616'"],
    ["é\0", "#value == 3"],
    ["\uD800", "value == '\\u{FFFD}'"],
    [Buffer.from([255, 0]), "value == '\\xff\\0'"],
    [new Date(0), "value == '1970-01-01T00:00:00.000Z'"],
    [[1, null, 3], "value[2] == nil and value[3] == 3"],
    [new Map([["a", new Set([7])]]), "value.a[1] == 7"],
    [
      { a: 1 },
      "value.constructor == nil and value.__proto__ == nil and getmetatable(value) == nil",
    ],
  ])("%o", async (value, check) => {
    expect(await evaluate(`return ${check}`, { value })).toBe(true);
    expect(await evaluate(`local value = get() return ${check}`, { get: () => value })).toBe(true);
  });

  test("strings of every length equal Lua's own, as values and as keys", async () => {
    const lengths = [0, 1, 32, 33, 39, 40, 41, 42, 511, 512, 3_000_000];
    const texts = Object.fromEntries(lengths.map((length) => ["z".repeat(length), length]));
    const code = `
      for _, length in ipairs(lengths) do
        local text = ("z"):rep(length)
        assert(texts[text] == length and echo(text) == text, length)
      end
      return true`;

    expect(await evaluate(code, { lengths, texts })).toBe(true);
  });

  test("one object is one table, and changes stay in the script", async () => {
    const shared = { count: 1 };
    Object.assign(shared, { self: shared });

    expect(await evaluate("a.count = 2 return b.self.count", { a: shared, b: shared })).toBe(2);
    expect(shared.count).toBe(1);
  });

  test("a function in a result grants nothing", async () => {
    expect(await evaluate("return get()", { get: () => ({ a: 1, f() {} }) })).toEqual({ a: 1 });
  });

  test("too deep a value is refused", async () => {
    const deep = JSON.parse("[".repeat(100) + "]".repeat(100));

    expect((await failure("return 1", { deep })).code).toBe("limit");
    expect((await failure("get()", { get: () => deep })).message).toMatch(/64 levels/);
  });
});

test("plain data survives a round trip through a host call", async () => {
  const text = fc.string({ unit: "binary", maxLength: 60 });
  const { data } = fc.letrec((tie) => ({
    data: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(
        text,
        fc.boolean(),
        fc.maxSafeInteger(),
        fc.double().map((n) => n + 0),
      ),
      fc.array(tie("data"), { minLength: 1, maxLength: 5 }),
      fc.dictionary(text, tie("data"), { maxKeys: 5 }),
    ),
  }));

  await fc.assert(
    fc.asyncProperty(data, async (value) => {
      expect(await evaluate("return echo(value)", { value })).toEqual(value);
    }),
    { seed: 1, numRuns: 200 },
  );
});

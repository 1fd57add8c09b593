import { expect, test } from "vitest";
import { useSandbox } from "./support.js";

const { evaluate, failure } = useSandbox();
const watch = { read_file: () => "", glob: () => ({}) };

test.each([
  "error('bare', 0)",
  "error({ code = 7 })",
  "error()",
  "assert(false)",
  "local _ = nil + 1",
  "string.sub()",
  "string.format('%d', 'x')",
  "math.pow({}, 2)",
  "table.getn(nil)",
  "os.date('%Q')",
  "os.date('%Y', 1e17)",
  "coroutine.yield()",
  "coroutine.wrap(error)('inner')",
  "x = = 1",
])("%s is reported with its line", async (line) => {
  const { code, message } = await failure(`local first = 1\r\n\r\n${line}\r\n`);

  expect(code).toBe("script");
  expect(message).toMatch(/^script:3: /);
  expect(message).toContain(`\n  line 3: ${line}`);
  expect(message).not.toContain("prelude");
});

test("an error value is shown", async () => {
  const named = "error(setmetatable({}, { __tostring = function() return 'named' end }))";

  expect((await failure("error({ code = 7 })")).message).toMatch(/^script:1: {"code":7}/);
  expect((await failure(named)).message).toMatch(/^script:1: named/);
  expect((await failure("error(('x'):rep(1e6))")).message.length).toBeLessThan(5000);
});

test.each([
  ["```lua\nreturn 1\n```", "markdown fence"],
  ["if 1 != 2 then end", "~="],
  ["if true && true then end", "and, or, not"],
  ["local n = 0\nn += 1", "x = x + 1"],
  ["// note", "Comments start with --"],
  ["const a = 1", "local"],
  ["local t = [1, 2]", "{1, 2, 3}"],
  ['local t = {"a": 1}', "{key = value}"],
  ["return ('1'):match('\\d')", "%d"],
  ["for i = 1, 2 do\ncontinue\nend", "goto"],
  ["if true then", "its own end"],
  ["watch.glob(pattern='*')", "f{name='x'}"],
  ["watch.glob(\n'*',\npage=2)", "f{name='x'}"],
  ["if count = 1 then end", "=="],
  ["return {watch.glob{pattern='*'}", "left open"],
  ["return watch.glob(\n'*'", "left open"],
  ["io.open('x')", "no io"],
  ["os.execute('ls')", "os.execute"],
  ["return 'a' .. missing", "tostring"],
  ["return 'a' + 'b'", "Join strings with .."],
  ["for _, v in {} do end", "ipairs"],
  ["watch.readFile('x')", "watch has: read_file, glob."],
  ["read_file('x')", "Write watch.read_file."],
  ["json.encode({})", "there is: echo, watch."],
  ["return ('a b'):split(' ')", "gmatch"],
])("%j gets a hint", async (code, hint) => {
  const { message } = await failure(code, { watch });

  expect(message.split("\nHint: ")[1]).toContain(hint);
});

test("a byte order mark and a #! line are not code", async () => {
  expect(await evaluate("\uFEFFreturn 1")).toBe(1);
  expect((await failure("#!/usr/bin/env lua\nerror('x')")).message).toMatch(/^script:2: x/);
});

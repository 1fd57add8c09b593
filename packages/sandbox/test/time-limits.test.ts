import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { hangingCall, useSandbox } from "./support.js";

const SPIN = "function() repeat until false end";

const patient = useSandbox({ maxWorkers: 1 });

describe("a runaway", () => {
  const { sandbox, failure } = useSandbox({ cpuMs: 100 });

  test.each(
    Object.entries({
      "a goto loop": "::again:: goto again",
      "a loop that catches errors": `for _ = 1, math.huge do pcall(${SPIN}) end`,
      "an error handler": `xpcall(error, ${SPIN})`,
      "nested coroutines": `coroutine.wrap(function() coroutine.wrap(${SPIN})() end)()`,
      "a finalizer": `setmetatable({}, { __gc = ${SPIN} }) collectgarbage()`,
      "a closing variable": `do local guard <close> = setmetatable({}, { __close = ${SPIN} }) end`,
      "the text of an error": `error(setmetatable({}, { __tostring = ${SPIN} }))`,
      "the text of a printed value": `print(setmetatable({}, { __tostring = ${SPIN} }))`,
      "mutual tail calls": "function a() return b() end function b() return a() end a()",
      "a sort comparator": `table.sort({ 2, 1 }, ${SPIN})`,
      "a chunk reader": `load(${SPIN})`,
      "a backtracking match": "('x'):rep(4000):match('.*.*.*.*.*y')",
      "a loop inside C": "table.move({}, 1, 1 << 50, 3)",
      "a false length":
        "table.insert(setmetatable({}, { __len = function() return 1 << 50 end }), 1, 0)",
      "host calls": "repeat pcall(echo, 1) until false",
    }),
  )("in %s times out", async (_, code) => {
    expect(await failure(code)).toMatchObject({ code: "timeout" });
  });

  test("keeps what it printed", async () => {
    const result = await sandbox.run("print('step', 1, nil) while true do end");

    expect(result).toMatchObject({ error: { code: "timeout" }, output: "step\t1\tnil\n" });
  });

  test("leaves the event loop free, and the next script runs", async () => {
    const { sandbox } = patient;
    const controller = new AbortController();
    const running = sandbox.run("started() while true do end", {
      globals: { started: () => void setTimeout(() => controller.abort(), 20) },
      signal: controller.signal,
    });

    expect(await running).toMatchObject({ error: { code: "aborted" } });
    expect(await sandbox.run("return 1")).toEqual({ ok: true, value: 1, output: "" });
  });
});

describe("waiting for the host", () => {
  const { evaluate } = useSandbox({ cpuMs: 1000 });
  const hurried = useSandbox({ wallMs: 3000 });
  const rationed = useSandbox({ maxHostCalls: 3 });

  test("is not running time", async () => {
    expect(await evaluate("sleep(1200) return os.clock()", { sleep })).toBeLessThan(1);
  });

  test("is not running time when the host's thread is blocked", async () => {
    const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1200);

    expect(await evaluate("return block()", { block })).toBe("timed-out");
  });

  test("ends at the wall limit, which aborts the call", async () => {
    const { hang, called } = hangingCall();

    expect(await hurried.failure("hang()", { hang })).toMatchObject({ code: "timeout" });
    expect((await called).aborted).toBe(true);
  });

  test("is capped in number, and pcall does not lift the cap", async () => {
    let calls = 0;
    const error = await rationed.failure("while true do pcall(count) end", {
      count: () => calls++,
    });

    expect(error.code).toBe("limit");
    expect(calls).toBe(3);
  });
});

test("a finalizer does not run after the script", async () => {
  expect(await patient.evaluate(`held = setmetatable({}, { __gc = ${SPIN} }) return 2`)).toBe(2);
});

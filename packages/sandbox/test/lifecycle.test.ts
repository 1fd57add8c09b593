import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createSandbox } from "../src/index.js";
import { hangingCall, useSandbox } from "./support.js";

const ABORTED = { ok: false, error: { code: "aborted" } };
const single = useSandbox({ maxWorkers: 1 });
const pair = useSandbox({ maxWorkers: 2 });
const standard = useSandbox();

test("cancelling reaches a call in flight, with the reason", async () => {
  const { hang, called } = hangingCall();
  const controller = new AbortController();
  const running = single.sandbox.run("print('before') pcall(hang) print('after')", {
    globals: { hang },
    signal: controller.signal,
  });

  const signal = await called;

  controller.abort("enough");

  expect(await running).toMatchObject({ ...ABORTED, output: "before\n" });
  expect(signal.reason).toBe("enough");
});

test("a cancelled script that has not started never does", async () => {
  const { hang, called } = hangingCall();
  const [first, second] = [new AbortController(), new AbortController()];
  const running = single.sandbox.run("hang()", { globals: { hang }, signal: first.signal });
  const waiting = single.sandbox.run("print('ran')", { signal: second.signal });
  const third = single.sandbox.run("return 3");

  await called;
  second.abort();
  expect(await waiting).toMatchObject({ ...ABORTED, output: "" });
  expect(await single.sandbox.run("return 1", { signal: second.signal })).toMatchObject(ABORTED);

  first.abort();
  expect(await running).toMatchObject(ABORTED);
  expect(await third).toMatchObject({ value: 3 });
});

test("an answer that comes after a cancellation reaches no other script", async () => {
  const controller = new AbortController();
  const late = () => {
    controller.abort();

    return sleep(50, "stale");
  };

  await single.sandbox.run("late()", { globals: { late }, signal: controller.signal });

  expect(await single.evaluate("return sleep(100, 'fresh')", { sleep })).toBe("fresh");
});

test("a signal that is used again gathers no listeners", async () => {
  const { signal } = new AbortController();

  await single.sandbox.run("return 1", { signal });

  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("no more than maxWorkers scripts run at once, and all get their turn", async () => {
  let active = 0;
  let peak = 0;

  async function work(id) {
    active += 1;
    peak = Math.max(peak, active);
    await sleep(30);
    active -= 1;

    return id;
  }

  const ids = Array.from({ length: 20 }, (_, id) => id);
  const values = await Promise.all(ids.map((id) => pair.evaluate("return work(id)", { id, work })));

  expect(values).toEqual(ids);
  expect(peak).toBeLessThanOrEqual(2);
});

test("four scripts can wait together by default", async () => {
  const arrivals = [];
  const meet = () =>
    new Promise((resolve) => {
      if (arrivals.push(resolve) === 4) {
        for (const release of arrivals) {
          release(true);
        }
      }
    });

  const runs = [1, 2, 3, 4].map(() => standard.evaluate("return meet()", { meet }));

  expect(await Promise.all(runs)).toEqual([true, true, true, true]);
});

test("close ends running, waiting and later scripts", async () => {
  const sandbox = createSandbox({ maxWorkers: 1 });
  const { hang, called } = hangingCall();
  const runs = [sandbox.run("hang()", { globals: { hang } }), sandbox.run("return 1")];
  const signal = await called;

  await sandbox.close();
  await sandbox.close();

  expect(await Promise.all([...runs, sandbox.run("")])).toMatchObject([ABORTED, ABORTED, ABORTED]);
  expect(signal.aborted).toBe(true);
});

test.each([{ cpuMs: 0 }, { cpuMs: "10" }, { memoryBytes: Number.NaN }, { maxWorkers: -1 }])(
  "%o is refused by name",
  (options) => {
    expect(() => createSandbox(options)).toThrow(`${Object.keys(options)[0]} must be a number`);
  },
);

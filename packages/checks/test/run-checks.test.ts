import { runReadmeExample } from "@watch/testing/readme";
import { expect, it } from "vitest";
import { z } from "zod";
import { coverageOf, describeLooks, runChecks } from "../src/index.js";

const check = (id, look, more = {}) => ({
  id,
  declaration: { title: id, needs: "", raises: { [`${id}:*`]: "" } },
  look,
  ...more,
});

it("lets no check that fails, hangs or is switched off affect another", async () => {
  const looks = await runChecks(
    [
      check("hangs", () => new Promise(() => {}), { timeoutMs: 20 }),
      check("throws", () =>
        Promise.reject(Object.assign(new Error("It broke. Report it."), { reason: "It broke." })),
      ),
      check("off", ({ call }) => call("sql")),
      check("absent", async () => ({}), { applies: () => false }),
      check("fine", async () => ({})),
    ],
    { capabilities: {} },
  );

  expect(looks.flatMap(({ gaps }) => gaps)).toEqual([
    { kind: "failed", subject: "hangs", reason: "it gave no answer within 0.02 s" },
    { kind: "failed", subject: "throws", reason: "It broke." },
    { kind: "skipped", subject: "off", reason: "sql is switched off" },
  ]);

  for (const [id, coverage] of Object.entries({
    hangs: "unseen",
    throws: "unseen",
    off: "retired",
    absent: "retired",
    fine: "clean",
  })) {
    expect(coverageOf({ key: `${id}:a`, check: id }, looks)).toBe(coverage);
    expect(coverageOf({ key: `${id}:a` }, looks)).toBe(coverage);
  }
});

it("runs checks side by side, and reads a shared source once", async () => {
  let reads = 0;
  let release: () => void;

  const released = new Promise((resolve) => {
    release = resolve;
  });
  const read = async () => String(++reads);

  const looks = await runChecks(
    [
      check("waits", async ({ shared }) => ({ summary: await released.then(() => shared(read)) })),
      check("releases", async ({ shared }) => ({ summary: await shared(read).finally(release) })),
    ],
    { capabilities: {} },
  );

  expect(looks.map(({ summary }) => summary)).toEqual(["1", "1"]);
});

it("keeps a state for each target, through a failure, and drops one that is damaged", async () => {
  const counting = check(
    "db",
    async ({ target, state = 0 }) =>
      target === "down" ? Promise.reject("no") : { state: state + 1 },
    { state: z.number(), targets: () => ["shop", "down", "damaged"] },
  );
  const states = { "db:shop": 4, "db:down": 7, "db:damaged": "x" };
  const looks = await runChecks([counting], { capabilities: {}, states });

  expect(looks.map(({ id, state }) => `${id}=${state}`)).toEqual([
    "db:shop=5",
    "db:down=7",
    "db:damaged=1",
  ]);
  expect(coverageOf({ key: "db:a", check: "db:shop" }, looks)).toBe("clean");
  expect(coverageOf({ key: "db:a", check: "db:down" }, looks)).toBe("unseen");
});

it("runs the README's example", async () => {
  expect(await runReadmeExample(new URL("..", import.meta.url))).toMatch(
    /^major Disk space on \/: 97% used\nminor 412 mails are waiting\nclean\n$/,
  );
});

it("reports a remedy's statement so that it can be pasted", async () => {
  const remedy = "Set `logs: *.log`, and run: GRANT PROCESS ON *.* TO <user>;";
  const gaps = [{ kind: "denied", subject: "MySQL", reason: "denied", remedy }];
  const looks = await runChecks([check("mysql", async () => ({ gaps }))], { capabilities: {} });

  expect(describeLooks(looks)).toContain(
    "Set `logs: *.log`, and run: GRANT PROCESS ON \\*.\\* TO \\<user>;",
  );
});

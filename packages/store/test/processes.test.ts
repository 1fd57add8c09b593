import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { onBothDatabases, open } from "./databases.js";
import { call, KEY, run } from "./records.js";

const ENTRY = new URL("../dist/index.js", import.meta.url).href;

/** Runs a script in a new process, with `store` and `book(tables, id)` at hand. */
function start(location, script) {
  const source = `
    import { openStore } from ${JSON.stringify(ENTRY)};

    const store = await openStore(${JSON.stringify(location)});

    async function book({ runs, spend }, id) {
      await runs.insert({ ...${JSON.stringify(run(""))}, id });
      await spend.put({ ...${JSON.stringify(call("", 1))}, runId: id });
    }

    ${script}`;

  const child = spawn(process.execPath, ["--input-type=module", "--eval", source], {
    env: {},
    stdio: ["ignore", "pipe", "inherit"],
  });

  onTestFinished(() => void child.kill("SIGKILL"));

  return { child, exit: once(child, "close") };
}

onBothDatabases("several processes", (location) => {
  it("create one store together, and never overspend a shared cap", async () => {
    const shared = await location();

    const script = `
      for (let attempt = 0; attempt < 15; attempt += 1) {
        await store.transaction(async (tables) => {
          const [total] = await tables.spend.totalsSince(0);

          if ((total?.costNanoUsd ?? 0) + 100 <= 5000) {
            await book(tables, process.pid + "-" + attempt);
          }
        });

        await store.runs.list({ limit: 1 });
      }`;

    const exits = await Promise.all(Array.from({ length: 8 }, () => start(shared, script).exit));
    const store = await open(shared);

    expect(exits).toEqual(Array(8).fill([0, null]));
    expect(await store.runs.tally()).toMatchObject([{ runs: 50, costNanoUsd: 5_000 }]);
  });

  it("get their turn beside one that never stops writing", async () => {
    const shared = await location();
    const store = await open(shared);

    const { child } = start(
      shared,
      `console.log("writing");
       for (let count = 0; ; count += 1) await book(store, String(count));`,
    );

    await once(child.stdout, "data");

    for (const value of [1, 2, 3]) {
      await store.state.put(KEY, value);
      expect(await store.state.get(KEY)).toBe(value);
    }
  });

  it("lose only the open transaction, and free the lock, when one is killed", async () => {
    const shared = await location();
    const store = await open(shared);

    const { child, exit } = start(
      shared,
      `await book(store, "committed");
       await store.transaction(async (tables) => {
         await book(tables, "open");
         console.log("holding");
         await new Promise(() => setInterval(() => {}, 1000));
       });`,
    );

    await once(child.stdout, "data");
    const waiting = store.state.put(KEY, 1);
    child.kill("SIGKILL");
    await Promise.all([exit, waiting]);

    expect(await store.runs.list()).toMatchObject([{ id: "committed", costNanoUsd: 100 }]);
  });

  it("keep every acknowledged write, whole, when killed at any moment", async () => {
    const shared = await location();
    const acknowledged = [];

    for (const delayMs of [0, 13, 41]) {
      const { child, exit } = start(
        shared,
        `for (let count = 0; ; count += 1) {
           const id = process.pid + "-" + count;
           await store.transaction((tables) => book(tables, id));
           console.log(id);
         }`,
      );

      child.stdout.on("data", (lines) => acknowledged.push(...String(lines).trim().split("\n")));
      await once(child.stdout, "data");
      setTimeout(() => child.kill("SIGKILL"), delayMs);
      await exit;
    }

    const store = await open(shared);
    const [runs, tally] = await store.transaction(({ runs }) =>
      Promise.all([runs.list(), runs.tally()]),
    );

    expect(runs.map(({ id }) => id)).toEqual(expect.arrayContaining(acknowledged));
    expect(tally).toMatchObject([{ runs: runs.length, costNanoUsd: 100 * runs.length }]);
  });
});

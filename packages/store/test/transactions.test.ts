import { afterEach, expect, it, vi } from "vitest";
import { onBothDatabases, open } from "./databases.js";
import { call, KEY, run } from "./records.js";

const OTHER_KEY = { ...KEY, name: "other" };

afterEach(() => vi.useRealTimers());

onBothDatabases("transactions", (location) => {
  it("undoes everything when the work throws", async () => {
    const store = await open(location());
    const failure = new Error("changed my mind");

    const attempt = store.transaction(async ({ runs, spend }) => {
      await runs.insert(run("a"));
      await spend.put(call("a", 1));

      throw failure;
    });

    await expect(attempt).rejects.toBe(failure);
    expect(await store.runs.list()).toEqual([]);
    expect(await store.runs.tally()).toEqual([]);
    expect(await store.spend.totalsSince(0)).toEqual([]);
  });

  it("fails when a step has failed, even if that was caught", async () => {
    const store = await open(location());

    const attempt = store.transaction(async ({ runs, state }) => {
      await state.put(KEY, 1);
      await runs.insert(run("a", { agent: null })).catch(() => {});
    });

    await expect(attempt).rejects.toThrow(/null/i);
    expect(await store.state.get(KEY)).toBeUndefined();
  });

  it("loses no update between two stores in one process", async () => {
    const shared = await location();
    const stores = await Promise.all([open(shared), open(shared)]);
    const increment = async ({ state }) => state.put(KEY, ((await state.get(KEY)) ?? 0) + 1);

    await Promise.all(
      Array.from({ length: 40 }, (_, index) => stores[index % 2].transaction(increment)),
    );

    expect(await stores[0].state.get(KEY)).toBe(40);
  });

  it("neither shows its writes to outside queries, nor takes them in, nor blocks their reads", async () => {
    const shared = await location();
    const [store, other] = [await open(shared), await open(shared)];
    const outsideWrites = [];

    const attempt = store.transaction(async ({ state }) => {
      // Larger than SQLite's page cache.
      await state.put(KEY, "x".repeat(5_000_000));
      outsideWrites.push(store.state.put(OTHER_KEY, 1), other.runs.insert(run("a")));

      throw [await store.state.get(KEY), await other.state.get(KEY)];
    });

    await expect(attempt).rejects.toEqual([undefined, undefined]);
    await Promise.all(outsideWrites);

    expect(await store.state.list(KEY.kind)).toEqual([{ ...OTHER_KEY, value: 1 }]);
    expect(await store.runs.list()).toHaveLength(1);
  });

  it("fails instead of hanging when the work waits for an outside write", async () => {
    const store = await open(location());

    const attempt = store.transaction(() => {
      vi.useFakeTimers();
      const write = store.state.put(KEY, 1);
      vi.runAllTimers().useRealTimers();

      return write;
    });

    await expect(attempt).rejects.toMatchObject({ code: "unavailable" });
    expect(await store.runs.insert(run("a"))).toBe(true);
  });

  it("refuses its tables once it has ended", async () => {
    const store = await open(location());
    const { state } = await store.transaction(async (tables) => tables);

    await expect(state.put(KEY, 1)).rejects.toThrow("after it had ended");
  });

  it("finishes queued writes before it closes, and refuses later ones", async () => {
    const shared = await location();
    const store = await open(shared);
    const writes = [store.state.put(KEY, 1), store.state.put(KEY, 2)];

    await store.close();
    await Promise.all(writes);

    await expect(store.state.get(KEY)).rejects.toThrow("is closed");
    expect(await (await open(shared)).state.get(KEY)).toBe(2);
  });
});

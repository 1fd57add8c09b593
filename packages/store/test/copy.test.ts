import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { copyStore } from "../src/index.js";
import { onBothDatabases, open, sqliteLocation } from "./databases.js";
import { readHistory, writeHistory } from "./history.js";
import { findingEvent, incident, message, rating, run, START, timelineEntry } from "./records.js";

async function storeWithHistory(host = "web-1") {
  const path = sqliteLocation();
  const store = await open(path);

  await writeHistory(store, host);

  return { path, store };
}

onBothDatabases("copying", (location) => {
  it("moves every table, renames the host, and leaves the source as it was", async () => {
    const source = await storeWithHistory("local");
    const expected = await storeWithHistory("web-1");
    const before = await readHistory(source.store);
    const to = await location();

    const counts = await copyStore(source.path, to, { renameHost: { from: "local", to: "web-1" } });

    expect(counts).toEqual({
      runs: 2,
      spend: 2,
      ratings: 2,
      events: 1,
      plans: 1,
      findings: 1,
      findingHistory: 1,
      incidents: 1,
      timeline: 1,
      series: 1,
      memory: 1,
      outbox: 1,
      state: 2,
    });
    expect(await readHistory(await open(to))).toEqual(await readHistory(expected.store));
    expect(await readHistory(source.store)).toEqual(before);
  });

  it("gives a store that counts on, and that copies back", async () => {
    const source = await storeWithHistory();
    const [to, back] = [await location(), sqliteLocation()];

    await source.store.events.append(
      Array.from({ length: 999 }, (_, index) => ({
        runId: "first",
        sequence: index + 2,
        at: START,
        body: index,
      })),
    );

    await copyStore(source.path, to);

    for (const store of [source.store, await open(to)]) {
      await store.runs.insert(run("third"));
      await store.ratings.append(rating("first", "harmful"));
      await store.outbox.add(message());
      await store.incidents.add(incident());
      await store.findingHistory.append([findingEvent("disk")]);
      await store.timeline.append([timelineEntry()]);
    }

    await copyStore(to, back);

    expect(await readHistory(await open(back))).toEqual(await readHistory(source.store));
  });

  it("refuses a target that holds history", async () => {
    const { path } = await storeWithHistory();
    const to = await location();
    const target = await open(to);

    await target.runs.insert(run("theirs"));

    await expect(copyStore(path, to)).rejects.toThrow("already holds history");
    expect(await target.runs.list()).toHaveLength(1);
  });

  it("copies nothing when the new host name would overwrite a record", async () => {
    const { path, store } = await storeWithHistory();
    const to = await location();

    await store.state.put({ kind: "cursor", host: "web-2", name: "health" }, 1);

    await expect(
      copyStore(path, to, { renameHost: { from: "web-1", to: "web-2" } }),
    ).rejects.toThrow("would overwrite state");
    expect(await (await open(to)).runs.list()).toEqual([]);
  });
});

it("refuses a source that does not exist, and creates neither store", async () => {
  const [from, to] = [sqliteLocation(), sqliteLocation()];

  await expect(copyStore(from, to)).rejects.toThrow(`no store at ${from}`);
  expect([from, to].map(existsSync)).toEqual([false, false]);
});

import { once } from "node:events";
import { connect, createServer } from "node:net";
import { inspect } from "node:util";
import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { expect, it, onTestFinished, vi } from "vitest";
import { openStore } from "../src/index.js";
import { open } from "./databases.js";
import { KEY, run } from "./records.js";

const UNAVAILABLE = { name: "StoreError", code: "unavailable" };

/** A way to the server that a test can cut and mend. */
async function link(databaseUrl) {
  const url = new URL(databaseUrl);
  const target = { host: url.hostname, port: Number(url.port || 5432) };
  const sockets = new Set();
  let isCut = false;

  const server = createServer((client) => {
    if (isCut) {
      return client.destroy();
    }

    const upstream = connect(target);

    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from.on("error", () => to.destroy()).pipe(to));
    }
  }).listen(0, "127.0.0.1");

  function cut() {
    isCut = true;

    for (const socket of sockets) {
      socket.destroy();
    }
  }

  await once(server, "listening");
  onTestFinished(() => void server.close(cut()));

  url.host = `127.0.0.1:${server.address().port}`;
  url.password ||= "plum-otter-4471";

  return {
    url,
    cut,
    mend: () => {
      isCut = false;
    },
  };
}

describeWithServer("postgres", "a store on Postgres", () => {
  it("is unavailable while the server is gone, hides the password, and recovers", async () => {
    const { url, cut, mend } = await link((await scratchDatabase("postgres")).url);
    const store = await open(url.href);

    await store.state.put(KEY, "before");

    const interrupted = store.transaction(async ({ state }) => {
      await state.put(KEY, "during");
      cut();
    });

    await expect(interrupted).rejects.toMatchObject(UNAVAILABLE);

    for (const attempt of [
      () => store.state.get(KEY),
      () => store.state.put(KEY, 1),
      () => openStore(url.href),
    ]) {
      const error = await attempt().catch((thrown) => thrown);

      expect(error).toMatchObject({ ...UNAVAILABLE, message: expect.stringContaining(url.host) });
      expect(inspect(error, { depth: null })).not.toContain(`:${url.password}@`);
    }

    mend();

    expect(await store.transaction(({ state }) => state.get(KEY))).toBe("before");
  });

  it("survives the server ending its connections, busy and idle", async () => {
    const database = await scratchDatabase("postgres");
    const store = await open(database.url);

    const interrupted = store.transaction(async ({ runs }) => {
      await runs.insert(run("lost"));
      await store.runs.list();
      await database.query(`
        select pg_terminate_backend(pid, 5000) from pg_stat_activity
        where datname = current_database() and application_name = 'watch'`);
    });

    await expect(interrupted).rejects.toMatchObject(UNAVAILABLE);
    await vi.waitFor(async () => expect(await store.runs.insert(run("lost"))).toBe(true), 10_000);
  });

  it("refuses a newer format", async () => {
    const database = await scratchDatabase("postgres");

    await open(database.url);
    await database.query("insert into watch.watch_migrations values (99)");

    await expect(openStore(database.url)).rejects.toMatchObject({ code: "newer_format" });
  });

  it("names a database that does not exist", async () => {
    const { url, name } = await scratchDatabase("postgres");

    await expect(openStore(url.replace(name, `${name}_typo`))).rejects.toMatchObject({
      code: "unusable",
      message: expect.stringContaining("_typo"),
    });
  });

  it("lives beside an application's tables, in a schema that was made for it", async () => {
    const database = await scratchDatabase("postgres");

    await database.query("create table runs (miles integer); create schema watch");
    const store = await open(database.url);

    expect(store.kind).toBe("postgres");
    expect(await store.runs.insert(run("a"))).toBe(true);
    expect(await database.query("select * from runs")).toEqual([]);
  });
});

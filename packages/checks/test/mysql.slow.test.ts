import { freePort, type OwnServer, startMariaDb } from "@watch/testing/own-servers";
import { openSession } from "@watch/testing/servers";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { mysqlCheck } from "../src/databases/mysql.js";
import { watcher } from "./servers.js";

const PATIENCE = { timeout: 30_000, interval: 200 };
let server: OwnServer;

const urlOf = (user) => server.url.replace("root", user).replace(/mysql$/, "");
const watch = (database = urlOf("watch:%3Cpassword%3E")) =>
  watcher(mysqlCheck, { engine: "mysql", database });
const session = () => openSession("mysql", server.url);
const minuteLater = { rewrite: (text) => text.replace("time AS seconds", "time + 60 AS seconds") };

beforeAll(async () => {
  server = await startMariaDb(["--max-connections=10", "--server-id=2"]);
}, 120_000);

afterAll(() => server?.stop());

it("says once what a plain account lacks, and is silent with the account that it advises", async () => {
  const admin = await session();

  await admin("CREATE USER plain");

  const limited = await watch(urlOf("plain"))();

  expect(limited.gaps).toMatchObject([
    { kind: "denied", hides: ["mysql:lock:*", "mysql:replica:*"] },
  ]);
  expect(limited.values["mysql:shop:up"]).toBe(1);

  await admin(limited.gaps[0].remedy.split("To make one: ")[1]);

  expect(await watch()()).toMatchObject({ sightings: [], gaps: [] });
});

it("tells a server that is down from one that refuses the account", async () => {
  const down = await watch(`mysql://watch@127.0.0.1:${await freePort()}/shop`)();

  expect(down.sightings).toMatchObject([{ key: "mysql:down:shop", severity: "major" }]);
  expect(await watch(urlOf("watch:wrong"))()).toMatchObject({
    sightings: [],
    gaps: [{ kind: "failed" }],
  });
});

it.each([
  ["row", "UPDATE shop.orders SET id = 3", "It is blocked"],
  ["table", "ALTER TABLE shop.orders ADD note text", "It is probably blocked"],
])("names the connection that holds a %s", async (_what, statement, words) => {
  const [holder, waiter] = [await session(), await session()];
  const [{ id }] = await holder("SELECT CONNECTION_ID() AS id");

  await holder(
    "CREATE OR REPLACE DATABASE shop; CREATE TABLE shop.orders (id int); INSERT shop.orders VALUES (1)",
  );
  await holder("BEGIN; UPDATE shop.orders SET id = 2");

  const wait = waiter(statement);

  await vi.waitFor(async () => {
    const { detail } = (await watch()(minuteLater)).found["mysql:lock:shop"];

    expect(detail).toContain(`${statement}\n${words} by connection ${id} `);
  }, PATIENCE);

  await holder("ROLLBACK");
  await wait;
});

it("names who holds the connections, and knows when none is left", async () => {
  const look = watch();

  await Promise.all(Array.from({ length: 7 }, session));
  expect((await look()).sightings).toMatchObject([
    { detail: expect.stringContaining("7 by root (localhost, Sleep)") },
  ]);

  await Promise.all(Array.from({ length: 3 }, () => vi.waitFor(session, PATIENCE)));
  expect((await look()).sightings).toMatchObject([
    { key: "mysql:connections:shop", severity: "major" },
  ]);
});

it("raises a replica that has stopped, with its error, and makes it major after an hour", async () => {
  const admin = await vi.waitFor(session, PATIENCE);
  const look = watch();
  const key = "mysql:replica:shop:127.0.0.1";

  await admin(
    `CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'a', MASTER_PORT = ${await freePort()}; START SLAVE`,
  );

  await vi.waitFor(async () => {
    expect((await look({ minutes: 0 })).found[key]).toMatchObject({
      severity: "minor",
      detail: expect.stringContaining("error connecting"),
    });
  }, PATIENCE);
  expect((await look({ minutes: 60 })).found[key].severity).toBe("major");
});

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { freePort, type OwnServer, startPostgres } from "@watch/testing/own-servers";
import { openSession } from "@watch/testing/servers";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { postgresCheck } from "../src/databases/postgres/postgres.js";
import { watcher } from "./servers.js";

const PATIENCE = { timeout: 30_000, interval: 200 };
let server: OwnServer;

const urlOf = (user) => server.url.replace("//postgres", `//${user}`);
const watch = (database = urlOf("watch")) =>
  watcher(postgresCheck, { engine: "postgres", database });
const session = (user = "postgres") => openSession("postgres", urlOf(user));

/** Moves the server's clock on, as the check reads it. */
const later = (time) => ({
  rewrite: (text) => text.replaceAll("now()", `(now() + interval '${time}')`),
});

beforeAll(async () => {
  server = await startPostgres([
    "max_connections=13",
    "archive_mode=on",
    "archive_command=test ! -e refuse",
  ]);
});

afterAll(() => server?.stop());

it("says once what a plain account lacks, and is silent with the account that it advises", async () => {
  const admin = await session();

  await admin(
    "CREATE ROLE shop LOGIN; CREATE ROLE plain LOGIN; CREATE TABLE orders (id serial, total int)",
  );
  await admin("ALTER TABLE orders OWNER TO shop");

  const limited = await watch(urlOf("plain"))();

  expect(limited.gaps).toMatchObject([
    { kind: "denied", reason: expect.stringContaining("1 sequence") },
  ]);
  expect(limited.values["postgres:shop:connections"]).toBe(20);

  await admin(limited.gaps[0].remedy.split("To make one: ")[1]);

  expect(await watch()()).toMatchObject({
    sightings: [],
    gaps: [],
    values: { "postgres:shop:up": 1 },
  });
});

it("asks for no other account while the application's own sees every session", async () => {
  const admin = await session();

  await admin("CREATE ROLE owner LOGIN");
  await admin("CREATE DATABASE own OWNER owner");

  const inOwn = (user) => urlOf(user).replace(/postgres$/, "own");
  const look = watch(inOwn("owner"));

  expect((await look()).gaps).toEqual([]);

  await openSession("postgres", inOwn("postgres"));

  expect((await look()).gaps).toMatchObject([
    { kind: "denied", reason: expect.stringContaining("other roles") },
  ]);
});

it("tells a server that is down from one that refuses the account", async () => {
  const down = await watch(`postgres://watch@127.0.0.1:${await freePort()}/shop`)();

  expect(down.sightings).toMatchObject([
    {
      key: "postgres:down:shop",
      severity: "major",
      facts: { cause: "dependency_down", kind: "state" },
    },
  ]);
  expect(await watch(urlOf("nobody"))()).toMatchObject({
    sightings: [],
    gaps: [{ kind: "failed" }],
  });
});

it("names who holds the connections, and knows when none is left", async () => {
  const look = watch();
  const detail = expect.stringContaining("8 by shop (127.0.0.1, idle)");

  await Promise.all(Array.from({ length: 8 }, () => session("shop")));
  expect((await look()).sightings).toMatchObject([{ key: "postgres:connections:shop", detail }]);

  await vi.waitFor(() => session("shop"), PATIENCE);
  await vi.waitFor(() => session("shop"), PATIENCE);
  expect((await look()).sightings).toMatchObject([
    {
      key: "postgres:connections:shop",
      severity: "major",
      title: "PostgreSQL shop has no connections left",
    },
  ]);
});

it("follows a lock to the statement at its root, and finds the idle transaction", async () => {
  const [holder, migration, reader] = [
    await session("shop"),
    await session("shop"),
    await session("shop"),
  ];
  const [{ pid }] = await holder("SELECT pg_backend_pid() AS pid");
  const look = watch();

  await holder("BEGIN");
  await holder("UPDATE orders SET total = 0");

  const waits = [
    migration("ALTER TABLE orders ADD note text"),
    reader("SELECT pg_sleep(0.2)").then(() => reader("TABLE orders")),
  ];

  await vi.waitFor(async () => {
    const { found } = await look(later("61 s"));

    expect(Object.keys(found)).toEqual(["postgres:lock:shop"]);
    expect(found["postgres:lock:shop"].title).toContain("a lock on orders");
    expect(found["postgres:lock:shop"].detail).toMatch(
      new RegExp(
        `UPDATE orders SET total = 0\n2 sessions wait.*pg_terminate_backend\\(${pid}\\)`,
        "s",
      ),
    );
  }, PATIENCE);

  expect((await look(later("6 min"))).found["postgres:transaction:shop"].title).toContain(
    "idle for 6 min",
  );
  expect((await watch(urlOf("plain"))(later("61 s"))).found["postgres:lock:shop"].detail).toContain(
    `process ${pid}`,
  );

  await holder("ROLLBACK");
  await Promise.all(waits);
  expect((await look(later("2 h"))).sightings).toEqual([]);
});

it("measures a sequence against its column, and the distance to wraparound", async () => {
  const admin = await session();
  const rewrite = (text) =>
    text.replaceAll("(age(datfrozenxid)", "(1700000000 + age(datfrozenxid)");

  await admin("ALTER SEQUENCE orders_id_seq AS bigint; SELECT setval('orders_id_seq', 2100000000)");

  const { sightings } = await watch()({ rewrite });

  expect(sightings).toMatchObject([
    { key: "postgres:wraparound:shop", severity: "major", title: expect.stringContaining("79%") },
    {
      key: "postgres:sequence:shop:orders_id_seq",
      severity: "major",
      title: expect.stringContaining("97%"),
    },
  ]);

  await admin(sightings[1].detail.split("hour: ")[1]);
  expect((await watch()()).sightings).toEqual([]);
});

it("raises a slot that stays unread, and failed archiving", async () => {
  const admin = await session();
  const look = watch();

  await admin("SELECT pg_create_physical_replication_slot('old_standby', true)");
  expect((await look()).sightings).toEqual([]);
  expect((await look({ minutes: 10 })).sightings).toMatchObject([
    { key: "postgres:slot:shop:old_standby" },
  ]);

  writeFileSync(join(server.dir, "refuse"), "");
  await admin("SELECT pg_drop_replication_slot('old_standby')");

  await vi.waitFor(async () => {
    await admin("INSERT INTO orders DEFAULT VALUES; SELECT pg_switch_wal()");
    expect((await look({ minutes: 0 })).sightings).toMatchObject([
      { key: "postgres:archive:shop" },
    ]);
  }, PATIENCE);

  rmSync(join(server.dir, "refuse"));
});

it("raises a standby that stays behind, and not one whose primary is idle", async () => {
  const standby = await startPostgres(["max_connections=13"], { primary: server });

  onTestFinished(() => standby.stop());

  const [primary, replica] = [await session(), await openSession("postgres", standby.url)];
  const look = watch(standby.url);
  const key = "postgres:replica:shop";

  await primary("INSERT INTO orders (total) VALUES (7)");
  await vi.waitFor(
    async () => expect(await replica("SELECT FROM orders WHERE total = 7")).toHaveLength(1),
    PATIENCE,
  );
  await look(later("10 min"));
  expect((await look(later("10 min"))).found).not.toHaveProperty([key]);
  expect((await watch()()).values).toHaveProperty(["postgres:shop:replica_lag"]);

  await replica("SELECT pg_wal_replay_pause()");
  await primary("INSERT INTO orders DEFAULT VALUES");
  await vi.waitFor(async () => {
    expect((await look(later("10 min"))).found[key]?.title).toContain(
      "this standby is 10 min behind",
    );
  }, PATIENCE);
});

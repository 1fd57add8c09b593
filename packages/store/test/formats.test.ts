import { copyFileSync, existsSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import Database from "libsql";
import { expect, it } from "vitest";
import { copyStore, openStore } from "../src/index.js";
import { open, sqliteLocation } from "./databases.js";
import { NEWEST_FORMAT, readHistory, writeHistory } from "./history.js";
import { incident, run } from "./records.js";

const FIXTURES = new URL("fixtures/", import.meta.url);
const fixtureOf = (format) => fileURLToPath(new URL(`format-${format}.db`, FIXTURES));

// A format gets its fixture once, when it is released: `WATCH_TEST_NEW_FIXTURE=1 npm test -- formats`.
if (process.env.WATCH_TEST_NEW_FIXTURE && !existsSync(fixtureOf(NEWEST_FORMAT))) {
  const store = await openStore(fixtureOf(NEWEST_FORMAT));

  await writeHistory(store);
  await store.close();
}

const FORMATS = readdirSync(FIXTURES)
  .flatMap((name) => /^format-(\d+)\.db$/.exec(name)?.[1] ?? [])
  .map(Number);

function copyOfFixture(format) {
  const path = sqliteLocation();

  copyFileSync(fixtureOf(format), path);

  return path;
}

async function expectWholeAndWritable(location, format) {
  const [old, fresh] = [await open(location), await open(sqliteLocation())];

  await writeHistory(fresh, "web-1", format);

  expect(await readHistory(old)).toEqual(await readHistory(fresh));
  expect(await old.runs.insert(run("third"))).toBe(true);
  expect(await old.incidents.add(incident())).toEqual(await fresh.incidents.add(incident()));
}

/** The fixture's rows in the fixture's tables, and nothing of later formats. */
async function fixtureOnPostgres(format) {
  const database = await scratchDatabase("postgres");
  const sqlite = new Database(copyOfFixture(format));
  const tables = sqlite
    .prepare("select name from sqlite_schema where type = 'table'")
    .pluck()
    .all();

  sqlite.close();
  await copyStore(copyOfFixture(format), database.url);

  await database.query(`
    do $$ declare later text; begin
      for later in select tablename from pg_tables
        where schemaname = 'watch' and tablename <> all ('{${tables}}')
      loop execute format('drop table watch.%I', later); end loop;
      delete from watch.watch_migrations where version > ${format};
    end $$`);

  return database.url;
}

it.each(FORMATS)("opens a store of format %i whole, and writes to it", (format) =>
  expectWholeAndWritable(copyOfFixture(format), format),
);

describeWithServer("postgres", "on Postgres", () => {
  it.each(FORMATS)("opens a store of format %i whole, and writes to it", async (format) =>
    expectWholeAndWritable(await fixtureOnPostgres(format), format),
  );
});

import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { describe, onTestFinished } from "vitest";
import { openStore } from "../src/index.js";

export const sqliteLocation = () => join(scratchDir(), "watch.db");
export const postgresLocation = async () => (await scratchDatabase("postgres")).url;

/** A store that is closed when the test ends. */
export async function open(location) {
  const store = await openStore(await location);

  onTestFinished(() => store.close());

  return store;
}

/** Runs a suite once for each database. It gets a function that gives a fresh location. */
export function onBothDatabases(name, suite) {
  describe(`${name} on SQLite`, () => suite(sqliteLocation));
  describeWithServer("postgres", `${name} on Postgres`, () => suite(postgresLocation));
}

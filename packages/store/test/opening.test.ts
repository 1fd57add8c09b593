import { copyFileSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { runReadmeExample } from "@watch/testing/readme";
import { scratchDir } from "@watch/testing/scratch";
import Database from "libsql";
import { expect, it } from "vitest";
import { openStore } from "../src/index.js";
import { open, sqliteLocation } from "./databases.js";

function copyOfFixture() {
  const path = sqliteLocation();

  copyFileSync(new URL("fixtures/format-1.db", import.meta.url), path);

  return path;
}

function execute(path, sql) {
  const database = new Database(path);

  database.exec(sql);
  database.close();
}

it("creates the file and its folder for the owner alone", async () => {
  const dir = join(scratchDir(), "new folder");
  const store = await open(join(dir, "watch.db"));

  expect(store.kind).toBe("sqlite");
  expect(statSync(dir).mode & 0o777).toBe(0o700);
  expect(statSync(join(dir, "watch.db")).mode & 0o777).toBe(0o600);
});

it.each([
  [
    "a newer format",
    (path) => execute(path, "insert into watch_migrations values (99)"),
    "newer_format",
    "format 99",
  ],
  [
    "another program's database",
    (path) => execute(path, "drop table watch_migrations"),
    "unusable",
    "another program",
  ],
  [
    "a text file",
    (path) => writeFileSync(path, "not a database\n".repeat(99)),
    "unusable",
    "damaged",
  ],
  ["a file that was cut short", (path) => truncateSync(path, 3_000), "unusable", "damaged"],
])("refuses %s by name, and leaves it untouched", async (_name, spoil, code, cause) => {
  const path = copyOfFixture();

  spoil(path);

  const before = readFileSync(path);
  const error = await openStore(path).catch((thrown) => thrown);

  expect(error).toMatchObject({ name: "StoreError", code });
  expect(error.message).toContain(path);
  expect(error.message).toContain(cause);
  expect(readFileSync(path).equals(before)).toBe(true);
});

it("names a path that cannot hold a store", async () => {
  const dir = scratchDir({ file: "" });

  for (const path of [dir, join(dir, "file", "watch.db")]) {
    await expect(openStore(path)).rejects.toMatchObject({
      code: "unusable",
      message: expect.stringContaining(path),
    });
  }
});

it.each([
  "",
  ":memory:",
  "mysql://me:plum-otter@127.0.0.1/db",
  "postgres://me:plum-otter/x@127.0.0.1/db",
])("refuses the location %j without repeating it", async (location) => {
  await expect(openStore(location)).rejects.toMatchObject({
    code: "unusable",
    message: expect.not.stringContaining("plum-otter"),
  });
});

it("runs the README's example", async () => {
  expect(await runReadmeExample(new URL("..", import.meta.url))).toBe("[ true, false ]\n");
});

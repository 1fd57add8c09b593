import { utimesSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { watchProbe } from "./support.js";

it.each([
  [
    "a recent one",
    [
      [30, 100],
      [6, 110],
    ],
    {},
  ],
  ["none", [], { missing: "major" }],
  ["an old one", [[27, 100]], { stale: "major" }],
  [
    "an empty one",
    [
      [30, 100],
      [6, 0],
    ],
    { small: "major" },
  ],
  [
    "one that shrank",
    [
      [30, 100],
      [6, 40],
    ],
    { shrunk: "minor" },
  ],
  [
    "one that is being written",
    [
      [24, 100],
      [0, 0],
    ],
    {},
  ],
])("judges %s", async (_case, backups, open) => {
  // The names sort against the ages.
  const pathOf = (hoursAgo) => `backups/${String(hoursAgo).padStart(2, "0")}.sql`;
  const files = Object.fromEntries(
    backups.map(([hoursAgo, bytes]) => [pathOf(hoursAgo), "x".repeat(bytes)]),
  );
  const { dir, look } = await watchProbe(
    "probe: builtin:backup\nprobe_args: { path: backups/*.sql }",
    files,
  );

  for (const [hoursAgo] of backups) {
    const time = new Date(Date.now() - hoursAgo * 3_600_000);

    utimesSync(`${dir}/${pathOf(hoursAgo)}`, time, time);
  }

  const run = await look();

  expect(run.error).toBeNull();
  expect(run.open).toEqual(open);
});

it.each([
  ["backups/*.gz", "", "needs_attention"],
  ["backups/*.gz", "insert into orders values (1);", "all_clear"],
  ["backups/2.sql.gz", "insert into orders values (1);", "all_clear"],
])("finds at %s, in two dumps of %j, that the verdict is %s", async (path, dump, verdict) => {
  const files = { "backups/1.sql.gz": gzipSync(dump), "backups/2.sql.gz": gzipSync(dump) };
  const { dir, look } = await watchProbe(
    `probe: builtin:backup\nprobe_args: { path: ${path} }`,
    files,
  );

  for (const name of Object.keys(files)) {
    utimesSync(`${dir}/${name}`, Date.now() / 1000 - 3600, Date.now() / 1000 - 3600);
  }

  expect((await look()).verdict).toBe(verdict);
});

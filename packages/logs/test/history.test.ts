import { appendFileSync, renameSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { scratchDir } from "@watch/testing/scratch";
import { expect, test } from "vitest";
import { NOW, runs } from "./support.js";

const DAY = 86_400_000;

const ran = (daysAgo) => `${new Date(NOW - daysAgo * DAY).toISOString()} INFO job ${daysAgo} ran\n`;

/** Each file was last written so many days ago. */
function rotatedLog(files) {
  const dir = scratchDir();

  for (const [name, daysAgo, content = ran(daysAgo)] of files) {
    const writtenAt = new Date(NOW - daysAgo * DAY);

    writeFileSync(join(dir, name), name.endsWith(".gz") ? gzipSync(content) : content);
    utimesSync(join(dir, name), writtenAt, writtenAt);
  }

  return join(dir, "app.log");
}

const FILES = [
  ["app.log", 0],
  ["app.log.1", 2],
  ["app.log.1.gz", 2],
  ["app.log.2.gz", 13, ran(15) + ran(13)],
  ["app.log.3.gz", 20],
];

test("history reads rotated and gzipped files, each entry once, and moves no cursor", async () => {
  const log = rotatedLog(FILES);
  const nextRun = runs();
  const history = await nextRun().read([log], { since: "14d", rotated: true, measure: true });

  expect(history.buckets.map(({ at }) => (NOW - at) / DAY)).toEqual([13, 2, 0]);
  expect(history).toMatchObject({ entries: 3, unreadable: [] });
  expect(history.complete_from).toBeUndefined();
  expect((await nextRun().read([log], { since: "last_run" })).entries).toBe(1);
});

test("a replay can stop at a time", async () => {
  const request = { since: "14d", until: "1d", rotated: true };

  expect((await runs()().read([rotatedLog(FILES)], request)).entries).toBe(2);
});

test("history reads the newest 128 MiB, and says from when it is complete", async () => {
  const log = rotatedLog([
    ["app.log", 0],
    ["app.log.1", 2, ran(5).repeat(40)],
  ]);

  truncateSync(`${log}.1`, 129 * 1024 * 1024);
  appendFileSync(`${log}.1`, `\n${ran(2)}`);
  utimesSync(`${log}.1`, new Date(NOW - DAY), new Date(NOW - DAY));

  expect(await runs()().read([log], { since: "14d", rotated: true })).toMatchObject({
    entries: 2,
    complete_from: new Date(NOW - 2 * DAY).toISOString(),
  });
});

test("the newest entries of a group come from all its files", async () => {
  const log = rotatedLog(FILES);
  const reader = runs()();
  const [{ key }] = (await reader.read([log])).groups;

  expect(await reader.entries([log], key, { rotated: true, limit: 2 })).toMatchObject({
    total: 5,
    entries: [{ text: ran(0).trim(), line: 1 }, { text: ran(2).trim() }],
  });
});

test.each([
  ["appended to", (log) => appendFileSync(log, ran(0))],
  ["rewritten at the same size", (log) => writeFileSync(log, ran(1))],
  ["written to under its rotated name", (log) => appendFileSync(`${log}.1`, ran(0))],
  [
    "replaced",
    (log) => {
      renameSync(log, `${log}.2`);
      writeFileSync(log, ran(1));
    },
  ],
])("a log that was at rest is read again once it is %s", async (_change, change) => {
  const log = rotatedLog(FILES.slice(0, 2));
  const nextRun = runs();
  const read = () => nextRun().read([log], { since: "last_run" });

  await setTimeout(40);
  await read();

  expect(await read()).toMatchObject({ entries: 0, files: [log] });

  change(log);

  expect((await read()).entries).toBe(1);
});

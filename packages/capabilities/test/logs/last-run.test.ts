import * as fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { scratchDir } from "@watch/testing/scratch";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { logsIn, NOW, wordFor } from "./support.js";

const HOUR_MS = 3_600_000;

function seenIn({ groups }) {
  return groups.flatMap(({ template, count }) => Array(count).fill(template)).sort();
}

/** An application's log folder, logrotate's moves, and runs that hand on their cursor. */
function createSite(files = {}) {
  const dir = scratchDir(files);
  const at = (name) => join(dir, name);
  const site = { dir, at, cursor: undefined, now: NOW };

  const shift = () => {
    for (let index = 30; index >= 1; index -= 1) {
      for (const suffix of ["", ".gz"].filter((end) =>
        fs.existsSync(at(`app.log.${index}${end}`)),
      )) {
        fs.renameSync(at(`app.log.${index}${suffix}`), at(`app.log.${index + 1}${suffix}`));
      }
    }
  };

  return Object.assign(site, {
    append: (text, name = "app.log") => fs.appendFileSync(at(name), text),
    write: (word, name = "app.log") => site.append(`ERROR ${word}\n`, name),
    rename() {
      shift();
      fs.renameSync(at("app.log"), at("app.log.1"));
      site.append("");
    },
    copyTruncate() {
      shift();
      fs.copyFileSync(at("app.log"), at("app.log.1"));
      fs.truncateSync(at("app.log"));
    },
    compress(name = "app.log.1") {
      if (fs.existsSync(at(name))) {
        fs.writeFileSync(at(`${name}.gz`), gzipSync(fs.readFileSync(at(name))));
        fs.rmSync(at(name));
      }
    },
    startRun() {
      const logCursor = {
        previous: site.cursor,
        onAdvance: (cursor) => Object.assign(site, { cursor }),
      };
      const { logs } = logsIn(dir, { logCursor, now: () => site.now });

      return (glob = "app.log", request = {}) =>
        logs(glob, { since: "last_run", per_page: 500, ...request });
    },
    run: (glob) => site.startRun()(glob),
    async seen(glob) {
      const result = await site.run(glob);

      expect(result.gaps).toEqual([]);

      return seenIn(result);
    },
  });
}

describe.each(["app.log", "*.log", "app.log*"])("with the pattern %s", (glob) => {
  test("every entry is seen exactly once, whatever rotation does between runs", async () => {
    const step = fc.constantFrom(
      "write",
      "write",
      "write",
      "run",
      "run",
      "rename",
      "copyTruncate",
      "compress",
    );

    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 25 }), async (steps) => {
        const site = createSite({ "app.log": "" });
        let unseen = [];

        for (const [index, name] of ["run", ...steps, "run"].entries()) {
          if (name === "write") {
            unseen.push(wordFor(index));
            site.write(wordFor(index));
          } else if (name === "run") {
            expect(await site.seen(glob)).toEqual(unseen.sort());
            unseen = [];
          } else {
            site[name]();
          }
        }
      }),
      { seed: 7, numRuns: 12 },
    );
  });

  test("a rotated file is read while there is no live one", async () => {
    const site = createSite({ "app.log": "ERROR one\n" });

    await site.run(glob);
    site.write("two");
    fs.renameSync(site.at("app.log"), site.at("app.log-20270310"));
    expect(await site.seen(glob)).toEqual(["two"]);

    site.write("late", "app.log-20270310");
    site.write("three");
    expect(await site.seen(glob)).toEqual(["late", "three"]);
  });

  test("a run in the middle of a rotation counts nothing twice", async () => {
    const site = createSite({ "app.log": "ERROR one\n" });

    await site.run(glob);
    site.write("two");
    fs.copyFileSync(site.at("app.log"), site.at("app.log.1"));
    expect(await site.seen(glob)).toEqual(["two"]);

    fs.truncateSync(site.at("app.log"));
    site.write("three");
    site.append(gzipSync(fs.readFileSync(site.at("app.log.1"))), "app.log.1.gz");
    expect(await site.seen(glob)).toEqual(["three"]);

    fs.rmSync(site.at("app.log.1"));
    expect(await site.seen(glob)).toEqual([]);
  });

  test("files that start alike are told apart", async () => {
    const banner = "INFO starting\n".repeat(100);
    const site = createSite({ "app.log": `${banner}ERROR one\n` });

    await site.run(glob);
    site.copyTruncate();
    site.compress();
    site.append(`${banner}ERROR two\nERROR three\n`);

    expect(await site.seen(glob)).toEqual([...Array(100).fill("starting"), "three", "two"]);
  });
});

test("a half-written line waits, and line numbers go on", async () => {
  const site = createSite({ "app.log": "ERROR one\nERROR tw" });

  expect(await site.seen()).toEqual(["one"]);
  expect(await site.seen()).toEqual([]);

  site.append("o\nERROR never finished");
  expect((await site.run()).groups).toMatchObject([{ template: "two", first_line: 2 }]);

  site.rename();
  site.write("three");
  expect(await site.seen()).toEqual(["never finished", "three"]);
});

test("the rest of a trace is no new entry", async () => {
  const site = createSite({ "app.log": "ERROR one\n    at a (/a.js:1:1)\n" });

  await site.run();
  site.append("    at b (/b.js:1:1)\nERROR two\n");

  expect(await site.seen()).toEqual(["two"]);
});

test.each([
  [
    "emptied",
    (site) => fs.writeFileSync(site.at("app.log"), "ERROR longer than before\n"),
    ["longer than before"],
  ],
  ["removed", (site) => fs.rmSync(site.at("app.log")), []],
])("a log that was %s is a gap, once", async (_how, change, seen) => {
  const site = createSite({ "app.log": "ERROR one\n" });

  await site.run();
  change(site);

  const result = await site.run();

  expect(result.gaps).toEqual([
    { path: "app.log", reason: expect.stringContaining("may be lost") },
  ]);
  expect(seenIn(result)).toEqual(seen);
  expect(await site.seen()).toEqual([]);
});

test("daily files come and go without a gap", async () => {
  const site = createSite({ "app-2027-03-09.log": "ERROR one\n" });

  await site.run("*.log");
  fs.rmSync(site.at("app-2027-03-09.log"));
  site.write("two", "app-2027-03-10.log");

  expect(await site.seen("*.log")).toEqual(["two"]);
});

test("a log is followed into another folder that the patterns name", async () => {
  const site = createSite({ "app.log": "ERROR one\n", "old/other.log": "" });

  await site.run(["app.log", "old/*"]);
  site.write("two");
  fs.renameSync(site.at("app.log"), site.at("old/app.log.1"));
  site.compress("old/app.log.1");

  expect(await site.seen(["app.log", "old/*"])).toEqual(["two"]);
});

test("a log that could not be read is taken up where it was left", async () => {
  const site = createSite({ "app.log": "ERROR one\n" });

  await site.run();
  fs.writeFileSync(site.at("app.log"), Buffer.of(0x1f, 0x8b, 0));
  expect(await site.run()).toMatchObject({ gaps: [], unreadable: [{ path: "app.log" }] });

  fs.writeFileSync(site.at("app.log"), "ERROR one\nERROR two\n");
  expect(await site.seen()).toEqual(["two"]);
});

test("a first run looks at 24 hours of the named files, and later runs at all that is new", async () => {
  const dated = (hoursAgo, word) =>
    `${new Date(NOW - hoursAgo * HOUR_MS).toISOString()} ERROR ${word}\n`;
  const site = createSite({
    "app.log": dated(25, "old") + dated(23, "recent"),
    "app.log.1": dated(1, "unnamed"),
    "plain.log": "ERROR undated\n",
  });

  expect(await site.seen("*.log")).toEqual(["recent", "undated"]);

  site.append(dated(99, "late"));
  site.append(dated(99, "new file"), "worker.log");
  expect(await site.seen("*.log")).toEqual(["late", "new file"]);
});

test("every call of a run sees the same window", async () => {
  const site = createSite({ "app.log": "ERROR before\n", "b.log": "ERROR before\n" });

  await site.run("*.log");
  site.append("ERROR one\nINFO two\n");
  site.write("other", "b.log");

  const logs = site.startRun();

  expect(seenIn(await logs("app.log", { level: "error" }))).toEqual(["one"]);

  site.write("meanwhile");
  site.rename();
  site.write("after");

  const [all, again] = await Promise.all([logs("*.log*"), logs("*.log", { page: 3, per_page: 1 })]);

  expect(seenIn(all)).toEqual(["one", "other", "two"]);
  expect(seenIn(again)).toEqual(["two"]);
  expect(await site.seen("*.log")).toEqual(["after", "meanwhile"]);
});

test("a log that a run does not look at keeps its place", async () => {
  const site = createSite({ "app.log": "ERROR one\n", "b.log": "ERROR one\n" });

  await site.run("*.log");
  site.write("two", "b.log");

  expect(await site.seen("app.log")).toEqual([]);
  expect(await site.seen("b.log")).toEqual(["two"]);
});

test.each(["{", '{"version":2}'])("the cursor %s is reported, and replaced", async (cursor) => {
  const site = Object.assign(createSite({ "app.log": "ERROR one\n" }), { cursor });

  expect(await site.run()).toMatchObject({
    entries: 1,
    gaps: [{ reason: expect.stringContaining("version") }],
  });
  expect(await site.seen()).toEqual([]);
});

import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, test } from "vitest";
import { NOW, runs } from "./support.js";

const JOURNAL_REMOTE = "/usr/lib/systemd/systemd-journal-remote";
const NEW = { since: "last_run" };

function install(dir, name, script) {
  writeFileSync(join(dir, name), script, { mode: 0o755 });
}

function counts({ groups }) {
  return groups.map(({ count, level, template }) => `${count} ${level} ${template}`);
}

/** The real journalctl, shown only a folder of journal files that the test writes. */
function createJournal() {
  const bin = scratchDir();
  const dir = scratchDir();
  let written = 0;

  install(bin, "journalctl", `#!/bin/sh\nexec /usr/bin/journalctl --directory=${dir} "$@"\n`);

  function write(messages, { unit = "shop.service", boot = "a", hoursAgo = 1, ...fields } = {}) {
    const input = messages.map((message) => {
      written += 1;

      return Object.entries({
        __REALTIME_TIMESTAMP: (NOW - hoursAgo * 3_600_000) * 1000 + written,
        __MONOTONIC_TIMESTAMP: written,
        _BOOT_ID: boot.repeat(32),
        _SYSTEMD_UNIT: unit,
        PRIORITY: 6,
        MESSAGE: message,
        ...fields,
      })
        .map(([name, value]) => `${name}=${value}\n`)
        .join("");
    });

    execFileSync(JOURNAL_REMOTE, [`--output=${join(dir, `${written}.journal`)}`, "-"], {
      input: `${input.join("\n")}\n`,
      stdio: "pipe",
    });
  }

  function vacuum() {
    for (const name of readdirSync(dir)) {
      rmSync(join(dir, name));
    }
  }

  return { write, vacuum, nextRun: runs({ env: { PATH: bin } }) };
}

describe.skipIf(!existsSync(JOURNAL_REMOTE))("journal:", () => {
  const SHOP = ["journal:shop.service"];

  test("each entry of the unit goes to one run, also across a reboot", async () => {
    const { write, nextRun } = createJournal();

    write(["too old"], { hoursAgo: 30 });
    write(["ERROR elsewhere"], { unit: "other.service" });
    write(["Traceback (most recent call last):", '  File "a.py", line 1, in pay', "KeyError: 'a'"]);

    const run = nextRun();

    expect(counts(await run.read(SHOP, NEW))).toEqual(["1 error KeyError: 'a'"]);

    write(["\x1b[31mERROR\x1b[0m late"], { boot: "b" });

    expect(counts(await run.read(SHOP, NEW))).toEqual(["1 error KeyError: 'a'"]);
    expect(counts(await nextRun().read(SHOP, NEW))).toEqual(["1 error late"]);
    expect(await nextRun().read(SHOP, NEW)).toMatchObject({ entries: 0, files: SHOP, gaps: [] });
    expect((await nextRun().read(SHOP, { since: "14d", rotated: true })).entries).toBe(3);
  });

  test("a priority is a level, except that which Docker gives to stderr", async () => {
    const { write, nextRun } = createJournal();

    write(["listening"], { PRIORITY: 3, CONTAINER_NAME: "web" });
    write(["pool is empty"], { PRIORITY: 3, SYSLOG_IDENTIFIER: "shop" });

    expect(counts(await nextRun().read(SHOP, NEW))).toEqual([
      "1 error shop: pool is empty",
      "1 info listening",
    ]);
  });

  test("entries that were cleared away are a gap, and the next is not skipped", async () => {
    const { write, vacuum, nextRun } = createJournal();

    write(["ERROR one"]);
    await nextRun().read(SHOP, NEW);
    vacuum();
    write(["ERROR two"]);

    expect(await nextRun().read(SHOP, NEW)).toMatchObject({
      entries: 1,
      gaps: [{ path: SHOP[0] }],
    });
  });

  test("a quiet unit is read, and a misspelled one is not", async () => {
    const { write, nextRun } = createJournal();

    write(["up"], { hoursAgo: 30 });

    expect(await nextRun().read([...SHOP, "journal:shpo.service"], NEW)).toMatchObject({
      files: SHOP,
      unreadable: [
        { path: "journal:shpo.service", reason: expect.stringContaining("unit's name") },
      ],
    });
  });
});

/** Follows the documentation of `docker logs`: stamps of nine digits, and an inclusive `--since`. */
const DOCKER = String.raw`#!${process.execPath}
const { existsSync, readFileSync } = require("node:fs");
const args = process.argv.slice(2);
const path = __dirname + "/" + args.at(-1);
const since = Date.parse(args[args.indexOf("--since") + 1]) || 0;

if (!existsSync(path)) {
  console.error("Error response from daemon: No such container: " + args.at(-1));
  process.exit(1);
}

for (const row of readFileSync(path, "utf8").trim().split("\n")) {
  const [channel, stamp, text] = JSON.parse(row);

  if (Date.parse(stamp) >= since) process[channel].write(stamp + " " + text + "\n");
}`;

describe("docker:", () => {
  test("each line of both channels goes to one run", async () => {
    const bin = scratchDir();
    const nextRun = runs({ env: { PATH: bin } });
    const read = () => nextRun().read(["docker:web", "docker:gone"], NEW);
    const write = (channel, nanosecond, text) =>
      appendFileSync(
        join(bin, "web"),
        `${JSON.stringify([channel, `2027-03-10T11:00:00.00000000${nanosecond}Z`, text])}\n`,
      );

    install(bin, "docker", DOCKER);
    write("stderr", 1, "TypeError: no cart");
    write("stdout", 2, "GET /cart 500 9 ms");
    write("stderr", 3, "    at pay (/srv/a.js:1:2)");

    const first = await read();

    expect(counts(first).sort()).toEqual([
      "1 error GET /cart returned 500",
      "1 error TypeError: no cart",
    ]);
    expect(first.groups[0].first_at).toBe("2027-03-10T11:00:00.000Z");
    expect(first.unreadable).toEqual([
      { path: "docker:gone", reason: expect.stringContaining("No such container") },
    ]);

    write("stdout", 4, "restarted");

    expect(counts(await read())).toEqual(["1 info restarted"]);
    expect(counts(await read())).toEqual([]);
  });

  test("a missing program is said, and a name cannot be an option", async () => {
    const nextRun = runs({ env: { PATH: scratchDir() } });

    expect((await nextRun().read(["docker:web"])).unreadable[0].reason).toContain("not installed");
    await expect(nextRun().read(["docker:--help"])).rejects.toThrow("names no unit or container");
  });
});

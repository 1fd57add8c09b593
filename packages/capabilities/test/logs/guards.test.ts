import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, test } from "vitest";
import { createMask } from "../../src/index.js";
import { createCaller } from "../support/caller.js";
import { groupsOf, logsIn, NOW, readLog } from "./support.js";

describe("secrets", () => {
  const mask = createMask({ secrets: ["plum-otter-wren"] });

  test.each([
    ["known by value", "ERROR refused plum-otter-wren twice"],
    ["in a URL", "ERROR no postgres://shop:plum-otter-4471@db.example.test/shop"],
    ["across the cut of a sample", `ERROR ${"x".repeat(385)} plum-otter-wren`],
    ["in a trace", "ERROR failed\n    at login (plum-otter-wren:1:2)"],
    ["in a cause", `ERROR failed\n${"\tat a.b(C.java:1)\n".repeat(200)}Caused by: plum-otter-wren`],
    ["split by a colour", "ERROR refused plum-\x1b[1motter-wren"],
    ["in a logger's name", "ERROR [plum-otter-wren] refused"],
  ])("one %s reaches no template or sample", async (_where, entry) => {
    const result = await readLog([entry, entry], {}, { mask });

    expect(result.groups).toMatchObject([{ count: 2 }]);
    expect(JSON.stringify(result)).not.toMatch(/plum|otter/);
  });

  test("one that JSON escapes is masked once decoded", async () => {
    const { groups } = await readLog(
      ['{"level":"error","msg":"no \\u0070lum-otter-wren"}'],
      {},
      { mask },
    );

    expect(groups[0].template).toBe("no <*>");
  });

  test("no line of a private key is shown, even under a header each", async () => {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const lines = privateKey.export({ type: "pkcs8", format: "pem" }).trim().split("\n");
    const shown = JSON.stringify(
      await readLog(lines.map((line) => `Mar 10 08:15:30 web app[7]: ${line}`)),
    );

    expect(lines.slice(1, -1).filter((line) => shown.includes(line.slice(0, 16)))).toEqual([]);
  });
});

describe("files", () => {
  test("a list of patterns reads each file once, and reports a look at it", async () => {
    const dir = scratchDir({ "a/app.log": "ERROR one\n", "b.log": "", ".env.log": "ERROR two\n" });

    symlinkSync("a/app.log", join(dir, "link.log"));
    execFileSync("mkfifo", [join(dir, "pipe.log")]);

    const { logs, looks } = logsIn(dir);

    expect(await logs(["a/*.log", "**/*.log", "none/*"])).toMatchObject({
      files: ["a/app.log", "b.log"],
      entries: 1,
      unreadable: [],
    });
    expect(looks).toEqual([{ source: "a/app.log" }, { source: "b.log" }]);
  });

  test("a wrong guess is said, and is no look", async () => {
    const { logs, looks } = logsIn(scratchDir());

    expect(await logs("app.log")).toMatchObject({
      files: [],
      note: expect.stringContaining("no file"),
    });
    expect(looks).toEqual([]);
  });

  test.each(["../*.log", ".env"])("%s is refused", async (glob) => {
    await expect(logsIn(scratchDir()).logs(glob)).rejects.toMatchObject({ code: "denied" });
  });

  test("a broken archive is a failed look, a binary file is only listed, and the rest is read", async () => {
    const { logs, looks } = logsIn(
      scratchDir({
        "a.log.gz": gzipSync("ERROR one\n").subarray(0, 15),
        "b.log": Buffer.from(Array.from({ length: 500 }, (_, index) => index % 9)),
        "c.log": "ERROR two\n",
      }),
    );

    expect(await logs("*")).toMatchObject({
      files: ["c.log"],
      unreadable: [{ path: "a.log.gz" }, { path: "b.log" }],
    });
    expect(looks).toEqual([
      { source: "a.log.gz", failure: expect.any(String) },
      { source: "c.log" },
    ]);
  });

  test.skipIf(process.getuid() === 0)("a log without permission is a failed look", async () => {
    const dir = scratchDir({ "app.log": "ERROR one\n" });
    const { logs, looks } = logsIn(dir);

    chmodSync(join(dir, "app.log"), 0);

    expect((await logs("app.log")).unreadable).toHaveLength(1);
    expect(looks).toEqual([
      { source: "app.log", failure: expect.stringContaining("permission denied") },
    ]);
  });

  test("a cancelled call stops, and moves no cursor", async () => {
    const cursors = [];
    const readRoot = scratchDir({ "app.log": "ERROR one\n" });
    const logCursor = { onAdvance: (cursor) => cursors.push(cursor) };
    const { call } = createCaller({ readRoot, logCursor }, AbortSignal.abort(new Error("stopped")));

    await expect(call("logs", "app.log", { since: "last_run" })).rejects.toThrow("stopped");
    expect(cursors).toEqual([]);
  });
});

describe("arguments", () => {
  const lines = [
    "2027-03-09T08:00:00Z ERROR old",
    "TypeError: older than the next line",
    "2027-03-10T09:00:00Z INFO old",
    "TypeError: may be recent",
    "2027-03-10T11:00:00Z ERROR recent",
    "2027-03-10T08:00:00Z ERROR recent",
  ].toSpliced(1, 0, "2027-03-09T08:00:01Z INFO old");

  test.each([
    "2h",
    "120 minutes",
    "2027-03-10T10:00:00Z",
    "2027-03-10 11:00+01:00",
    NOW / 1000 - 7200,
  ])("since %s", async (since) => {
    expect(await groupsOf(lines, { since })).toMatchObject([
      { template: "TypeError: may be recent" },
      { template: "recent", count: 1 },
    ]);
  });

  test.each([
    [{ since: "lately" }, '"last_run", a duration'],
    [{ level: "loud" }, "debug, info, warning, error, fatal"],
  ])("%o says what is expected", async (request, expected) => {
    await expect(readLog(lines, request)).rejects.toThrow(expected);
  });
});

describe("folders", () => {
  test.each(["log", "log/", "./log"])("%s stands for the logs in it", async (folder) => {
    const dir = scratchDir({ "log/a.log": "x\n", "log/api/b.log": "y\n", "log/notes.md": "z\n" });

    expect((await logsIn(dir).logs(folder)).files).toEqual(["log/a.log", "log/api/b.log"]);
  });

  test("a root that is gone is a failed look for the patterns that lead into it", async () => {
    const gone = join(scratchDir(), "nginx");
    const failure = { source: gone, failure: expect.stringContaining("does not exist") };
    const asReadRoot = logsIn(gone);
    const asExtraRoot = logsIn(scratchDir(), { extraRoots: [gone] });

    await asReadRoot.logs("*.log");
    await asExtraRoot.logs("*.log");

    expect(asReadRoot.looks).toEqual([failure]);
    expect(asExtraRoot.looks).toEqual([]);

    await asExtraRoot.logs(`${gone}/*.log`);

    expect(asExtraRoot.looks).toEqual([failure]);
  });
});

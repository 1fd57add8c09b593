import { gzipSync } from "node:zlib";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, test } from "vitest";
import { createMask } from "../../src/index.js";
import { createCaller } from "../support/caller.js";
import { groupsOf, readLog, wordFor } from "./support.js";

const BOUNCES = ["Ann@example.com", "bob+x@example.org", "ann@example.com"]
  .map((address) => `ERROR bounce from ${address}\n`)
  .join("");

function callerIn(files, options = {}) {
  return createCaller({ readRoot: scratchDir(files), ...options }).call;
}

describe("email addresses", () => {
  test("each has one stand-in, in every function that shows a log", async () => {
    const call = callerIn({ "logs/mail.txt": BOUNCES });
    const text = await call("read_file", "logs/mail.txt");
    const [ann, bob, annAgain] = text.match(/\S+@\S+/g);
    const { groups } = await call("logs", "logs/*");

    expect(text).not.toContain("example");
    expect([annAgain === ann, bob === ann]).toEqual([true, false]);
    expect(await call("tail_file", "logs/mail.txt")).toBe(text);
    expect(groups).toMatchObject([{ count: 3, values: [`${ann}, ${bob}`] }]);
    expect((await call("search_content", ann)).total).toBe(2);
    expect((await call("search_content", "example")).total).toBe(0);
  });

  test.each([
    ["GET /u?mail=ann%40example.com", /mail=u0\w+@email.invalid$/],
    ["to:<jörg@example.de>", /to:<u0\w+@email.invalid>$/],
    ["getty@tty1.service logo@2x.png pg@8.1.0 git@example.com:a/b", /getty.*logo.*pg.*git@example/],
  ])("%s", async (text, shown) => {
    expect((await groupsOf([`ERROR ${text}`]))[0].sample).toMatch(shown);
  });

  test("they stay in other files, and in logs when that is turned off", async () => {
    const files = { "app.log": BOUNCES, AUTHORS: BOUNCES };

    expect(await callerIn(files)("read_file", "AUTHORS")).toBe(BOUNCES);
    expect(await callerIn(files, { maskEmails: false })("read_file", "app.log")).toBe(BOUNCES);
  });

  test("they go from a log that the owner named, whatever its name", async () => {
    const call = callerIn(
      { "out/worker.txt": BOUNCES, "out/mail.js": BOUNCES },
      { logSources: ["**/*.{txt,text}"] },
    );

    expect(await call("read_file", "out/mail.js")).toBe(BOUNCES);
    expect(await call("tail_file", "out/worker.txt")).not.toContain("example");
  });

  test("ignore takes an address as its owner knows it", async () => {
    expect(await groupsOf(BOUNCES, { ignore: ["ann@example.com"] })).toMatchObject([{ count: 2 }]);
  });
});

describe("secrets", () => {
  const mask = createMask({ secrets: ["plum-otter-wren"] });

  test("ignore cannot tell what one is", async () => {
    const { groups } = await readLog(
      ["ERROR no plum-otter-wren"],
      { ignore: ["no plum"] },
      { mask },
    );

    expect(groups).toHaveLength(1);
  });

  test("none is in a route, a value, a login or a log in which no line repeats", async () => {
    const lines = [
      '203.0.113.4 - - [10/Mar/2027:11:59:00 +0000] "GET /plum-otter-wren HTTP/1.1" 500 9',
      "WARN Failed login for user plum-otter-wren from 203.0.113.4",
      ...Array.from({ length: 4000 }, (_, index) => `ERROR ${wordFor(index)} sent plum-otter-wren`),
    ];

    expect(JSON.stringify(await readLog(lines, { measure: true }, { mask }))).not.toContain(
      "otter",
    );
  });
});

test("log_entries gives a group's newest entries, from the logs that were read", async () => {
  const call = callerIn({
    "out/app.txt": "ERROR job 1 lost\nINFO up\nERROR job 2 lost\nERROR job 3 lost\n",
  });
  const [{ key }] = (await call("logs", "out/*.txt")).groups;

  expect(await call("log_entries", `log:${key}`, { limit: 2 })).toMatchObject({
    total: 3,
    entries: [
      { path: "out/app.txt", line: 4, text: "ERROR job 3 lost" },
      { line: 3, text: "ERROR job 2 lost" },
    ],
  });
  expect((await call("log_entries", "0123456789")).note).toContain("No entry has this key");
});

test("only a unit or container that the owner named is read", async () => {
  const call = callerIn({}, { logSources: ["docker:web"], env: { PATH: scratchDir() } });

  await expect(call("logs", "docker:db")).rejects.toMatchObject({ code: "denied" });
  expect((await call("logs", "docker:web")).unreadable[0].reason).toContain("not installed");
});

test("search_content reads gzip, masked, and names an archive that is damaged", async () => {
  const archive = gzipSync("up\nrefund failed, password=plum-otter-4471\n");
  const call = callerIn({
    "app.log.2.gz": archive,
    "app.log.3.gz": archive.subarray(0, 15),
    "id_rsa.gz": archive,
  });
  const matches = [{ path: "app.log.2.gz", line: 2, text: "refund failed, password=[masked]" }];

  expect(await call("search_content", "refund")).toMatchObject({
    matches,
    unreadable: ["app.log.3.gz"],
  });
  expect(await call("search_content", "refund", "app.log.2.gz")).toMatchObject({ matches });
});

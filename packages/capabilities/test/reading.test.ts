import { symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createMask } from "../src/index.js";
import { createCaller } from "./support/caller.js";
import { KEY_BODY, PRIVATE_KEY } from "./support/secret-samples.js";

const callerWith = (files, options = {}) =>
  createCaller({ readRoot: scratchDir(files), ...options });

const numbered = (from, to) =>
  Array.from({ length: to - from + 1 }, (_, index) => `line ${from + index} é\n`).join("");

describe("read_file and tail_file", () => {
  it("agree with the file for any page and any tail", async () => {
    const { call } = callerWith({ "a.log": numbered(1, 40_000) });
    const upTo = (max) => fc.integer({ min: 1, max });

    await fc.assert(
      fc.asyncProperty(upTo(40_100), upTo(9000), async (offset, count) => {
        const last = Math.min(40_000, offset + count - 1);

        expect(await call("read_file", "a.log", offset, count)).toBe(numbered(offset, last));
        expect(await call("tail_file", "a.log", count)).toBe(numbered(40_001 - count, 40_000));
      }),
      { seed: 1, numRuns: 25 },
    );

    expect(await call("tail_file", "a.log")).toBe(numbered(39_901, 40_000));
  });

  it.each([
    ["an empty file", "", ""],
    ["no final line break", "a\nb", "a\nb"],
    ["a Windows file", "\uFEFFa\r\nb\r\n", "a\r\nb\r\n"],
    ["a stray invalid byte", Buffer.from([0x61, 0xff, 0x0a]), "a\uFFFD\n"],
  ])("read %s", async (_, content, expected) => {
    const { call } = callerWith({ a: content });

    expect(await call("read_file", "a")).toBe(expected);
    expect(await call("read_file", "a", 1, 5)).toBe(expected);
    expect(await call("tail_file", "a")).toBe(expected);
  });

  it.each(["read_file", "tail_file"])("%s refuses a binary file and a folder", async (name) => {
    const { call, looks } = callerWith({ "img/a.png": Buffer.from([0x89, 0, 1, 2]) });

    await expect(call(name, "img/a.png")).rejects.toThrow("binary");
    await expect(call(name, "img")).rejects.toThrow("list_dir");
    expect(looks).toEqual([]);
  });

  it("stop at the byte cap, on a whole line, and say so", async () => {
    const { call } = callerWith({ a: numbered(1, 9000) }, { limits: { fileBytes: 35 } });

    await expect(call("read_file", "a")).rejects.toThrow(/offset, limit.*tail_file/);
    expect(await call("read_file", "a", 2)).toBe(
      `${numbered(2, 4)}… [truncated at 35 bytes: continue with offset 5]`,
    );
    expect(await call("tail_file", "a")).toBe(
      `… [truncated: only the last 35 bytes]\n${numbered(8999, 9000)}`,
    );
  });

  it("show part of a line that is over the cap, and never half a secret", async () => {
    const mask = createMask({ secrets: ["plum-otter-4471"] });
    const { call } = callerWith(
      { a: "plum-otter-4471 ".repeat(20_000) },
      { mask, limits: { fileBytes: 50_003 } },
    );

    for (const text of [await call("read_file", "a", 1, 1), await call("tail_file", "a", 1)]) {
      expect(text).toMatch(/\[masked\] \[masked\]/);
      expect(text).toContain("truncated");
      expect(text).not.toMatch(/pl|71/);
    }
  });

  it("hide a private key on a page that holds neither marker", async () => {
    const { call } = callerWith({ a: numbered(1, 5000) + PRIVATE_KEY });

    for (const index of KEY_BODY.keys()) {
      expect(await call("read_file", "a", 5002 + index, 1)).toBe("[masked]\n");
    }

    expect(await call("tail_file", "a", 2)).toMatch(/^\[masked\]\n-----END/);
  });

  it("tail a log that was truncated under its writer", async () => {
    const { call } = callerWith({ a: "\0".repeat(5000) + numbered(1, 1000) });

    expect(await call("tail_file", "a", 1000)).toBe(numbered(1, 1000));
  });
});

it("file_size counts bytes, and the lines of text", async () => {
  const { call } = callerWith({ a: `${"x".repeat(1534)}\ny`, empty: "", db: Buffer.alloc(3) });

  expect(await call("file_size", "a")).toEqual({
    path: "a",
    bytes: 1536,
    human: "1.5 KB",
    lines: 2,
  });
  expect(await call("file_size", "empty")).toMatchObject({ human: "0 B", lines: 0 });
  expect(await call("file_size", "db")).toEqual({ path: "db", bytes: 3, human: "3 B" });
});

it("list_dir pages entries by name", async () => {
  const { call } = callerWith({ "d/c.txt": "abc", "d/a/x": "", "d/b.txt": "" });

  expect(await call("list_dir", "d", 1, 2)).toMatchObject({
    entries: [{ name: "a", path: "d/a", type: "dir" }, { name: "b.txt" }],
    total: 3,
    truncated: true,
  });
  expect(await call("list_dir", "d", { page: 2, per_page: 2 })).toMatchObject({
    entries: [{ name: "c.txt", type: "file", bytes: 3 }],
    truncated: false,
  });
});

describe("glob", () => {
  const names = [
    "a.log",
    ".b.log",
    "log/c.txt",
    "storage/logs/d.log",
    "app/(shop)/[id].js",
    "node_modules/x/e.log",
  ];
  const files = Object.fromEntries(names.map((name) => [name, "x"]));

  it.each([
    ["*.log", [".b.log", "a.log"]],
    ["?.log", ["a.log"]],
    ["**/*.log", [".b.log", "a.log", "storage/logs/d.log"]],
    ["./storage/*/*.log", ["storage/logs/d.log"]],
    ["{log,storage/logs}/*.{log,txt}", ["log/c.txt", "storage/logs/d.log"]],
    ["*/(shop)/[id].js", ["app/(shop)/[id].js"]],
    ["node_modules/**/*.log", ["node_modules/x/e.log"]],
    ["log/c.txt", ["log/c.txt"]],
    ["*/../../*", []],
  ])("expands %s", async (pattern, expected) => {
    const { matches } = await callerWith(files).call("glob", pattern);

    expect(matches.map(({ path }) => path)).toEqual(expected);
  });

  it("gives size and age, and survives a symlink loop", async () => {
    const readRoot = scratchDir({ "d/a.log": "abc" });
    utimesSync(join(readRoot, "d/a.log"), 1_700_000_000, 1_700_000_000);
    symlinkSync("..", join(readRoot, "d/up"));

    expect((await createCaller({ readRoot }).call("glob", "**/*.log")).matches).toEqual([
      { path: "d/a.log", bytes: 3, modified: 1_700_000_000 },
    ]);
  });

  it("holds every match on its first page, up to the cap", async () => {
    const many = Object.fromEntries(
      Array.from({ length: 300 }, (_, day) => [`${1000 + day}.log`, ""]),
    );
    const all = await callerWith(many).call("glob", "*.log");

    expect(all.matches[all.total - 1].path).toBe("1299.log");
    expect(await callerWith(many, { limits: { globMatches: 7 } }).call("glob", "*")).toMatchObject({
      total: 7,
      truncated: true,
    });
  });

  it("refuses a pattern that could backtrack for minutes", async () => {
    await expect(callerWith({}).call("glob", `${"*a".repeat(30)}b`)).rejects.toThrow("simpler");
  });
});

import { scratchDir } from "@watch/testing/scratch";
import fc from "fast-check";
import { expect, it } from "vitest";
import { createMask } from "../src/index.js";
import { createCaller } from "./support/caller.js";
import { ORDINARY_LINES, PRIVATE_KEY, SECRET_LINES } from "./support/secret-samples.js";

const callerWith = (files, options = {}) =>
  createCaller({ readRoot: scratchDir(files), ...options });
const placesOf = ({ matches }) => matches.map(({ path, line }) => `${path}:${line}`);

const TREE = {
  ".gitignore": "*.log\n",
  "app.log": Buffer.from("ok\nneedle \xff\n", "latin1"),
  "src/a.ts": "\uFEFFneedle\r\n",
  "src/deep/b.php": "-needle\n",
  "node_modules/x/c.js": "needle\n",
  "vendor/d.php": "needle\n",
  "image.png": "\0needle\n",
};

it("names the archives that it passes over", async () => {
  const { call } = callerWith({ "old/logs.tar.gz": "", "vendor/a.tgz": "", "a.log": "needle\n" });

  expect(await call("search_content", "needle")).toMatchObject({
    total: 1,
    skipped_archives: ["old/logs.tar.gz"],
  });
});

it("searches every text file, git-ignored logs too, but no dependency", async () => {
  const { call, looks } = callerWith(TREE);

  expect((await call("search_content", "needle")).matches).toEqual([
    { path: "app.log", line: 2, text: "needle \uFFFD" },
    { path: "src/a.ts", line: 1, text: "needle" },
    { path: "src/deep/b.php", line: 1, text: "-needle" },
  ]);
  expect(looks).toEqual([{ source: "." }]);
});

it.each(["$user->id", "\\$user->id", "= [$]user", "^$total = $user->id;$"])(
  "finds a PHP variable written as %s",
  async (pattern) => {
    const { call } = callerWith({ "a.php": "<?php\n$total = $user->id;\n" });

    expect(placesOf(await call("search_content", pattern))).toEqual(["a.php:2"]);
  },
);

it.each([
  ["needle", "src/deep", ["src/deep/b.php:1"]],
  ["needle", "app.log", ["app.log:2"]],
  ["needle", "*.php", ["src/deep/b.php:1"]],
  ["needle", "src/*.ts", ["src/a.ts:1"]],
  ["needle", "vendor", ["vendor/d.php:1"]],
  ["^needle$", ".", ["src/a.ts:1"]],
  ["(?i)-NEEDLE|^OK", ".", ["app.log:1", "src/deep/b.php:1"]],
  ["--files", ".", []],
])("finds %s in %s", async (pattern, path, expected) => {
  expect(placesOf(await callerWith(TREE).call("search_content", pattern, path))).toEqual(expected);
});

it("finds nothing in an empty folder", async () => {
  expect(await callerWith({}).call("search_content", "a.b")).toMatchObject({ total: 0 });
});

it("explains a bad pattern without quoting a secret", async () => {
  const { call, looks } = callerWith(TREE, { mask: createMask({ secrets: ["plum-otter-4471"] }) });
  const error = await call("search_content", "total(").catch((thrown) => thrown);

  expect(error.message).toMatch(/unclosed group.*backslash/);
  expect(error.message).not.toContain("plum");
  await expect(call("search_content", "needle", "image.png")).rejects.toThrow("binary");
  expect(looks).toEqual([]);
});

it("matches exactly the lines whose masked form matches", async () => {
  const mask = createMask({ secrets: ["walnut(heron)9313"] });
  const secrets = SECRET_LINES.map(([template, secret]) => template.replace("§", () => secret));
  const text = [...secrets, ...ORDINARY_LINES, "saw walnut(heron)9313", PRIVATE_KEY.trim()].join(
    "\n",
  );
  const maskedLines = mask.apply(text).split(/\r?\n/);
  const { call } = callerWith({ "a.txt": text }, { mask });

  async function check(pattern) {
    const expected = maskedLines
      .map((line, index) => ({ path: "a.txt", line: index + 1, text: line }))
      .filter((match) => new RegExp(pattern).test(match.text));

    expect((await call("search_content", pattern, { per_page: 500 })).matches, pattern).toEqual(
      expected,
    );
  }

  for (const pattern of [
    "plum-otter",
    "needle-",
    "masked",
    "\\[",
    "tail4471",
    "=> '[^p]",
    "saw [^w]",
    "^.{8}$",
    "4471|ask",
    "^\\w+=$",
    "[a-z]+k[a-z]+$",
    "k\\w+",
    "=\\w+",
    "=\\W",
  ]) {
    await check(pattern);
  }

  const atom = fc.constantFrom(
    "pass",
    "word",
    "d?",
    "e*",
    ".",
    ".*",
    "\\[",
    "ske",
    "[^p]",
    "(saw|pl)",
    "(word)?",
    "\\w+",
    " ",
    "|",
  );
  const patterns = fc.array(atom, { minLength: 1, maxLength: 4 }).map((atoms) => atoms.join(""));

  await fc.assert(fc.asyncProperty(patterns, check), { seed: 1, numRuns: 40 });
});

it("finds a line deep in a file over the read limit, and cuts it around the match", async () => {
  const long = `${"é".repeat(3000)} needle ${"y".repeat(3000)}`;
  const { call } = callerWith({ "big.log": `${"fine\n".repeat(400_000)}${long}\n` });
  const { matches } = await call("search_content", "needle");

  expect(matches).toMatchObject([
    { line: 400_001, text: expect.stringMatching(/^…é{99} needle y{293}…$/) },
  ]);
});

it("stops at the cap, in the same place on every page", async () => {
  const files = Object.fromEntries(
    [..."abcdef"].map((name) => [name, "a needle in a haystack\n".repeat(20_000)]),
  );
  const { call } = callerWith(files);
  const last = await call("search_content", "needle", ".", 5);

  expect(last).toMatchObject({ total: 500, page: 5, per_page: 100, truncated: true });
  expect(placesOf(last).at(-1)).toBe("a:500");
});

it("caps the number of files with matches", async () => {
  const { call } = callerWith(TREE, { limits: { searchFiles: 2 } });

  expect(await call("search_content", "needle")).toMatchObject({ total: 2, truncated: true });
});

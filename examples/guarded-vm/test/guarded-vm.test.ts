import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("prices the order with the good rule, stops the others, and ends by itself", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["src/main.js"], {
    cwd: new URL("..", import.meta.url),
    env: {},
  });

  expect(stdout.trimEnd().split("\n")).toEqual([
    "by weight: 900 cents",
    expect.stringMatching(/^unknown country: stopped \(script\) .*we do not ship to XX/),
    expect.stringMatching(/^endless loop: stopped \(timeout\)/),
    expect.stringMatching(/^memory hog: stopped \(memory\)/),
    expect.stringMatching(/^file reader: stopped \(script\) .*'io'/),
  ]);
});

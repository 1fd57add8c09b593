import { runReadmeExample } from "@watch/testing/readme";
import { expect, it } from "vitest";

it("runs the README's example", async () => {
  expect(await runReadmeExample(new URL("..", import.meta.url))).toBe(
    `{ source: 'package.json' }\n  "name": "@watch/capabilities",\n\ndenied\nlogin with [masked] failed\n`,
  );
});

import { runReadmeExample } from "@watch/testing/readme";
import { expect, it } from "vitest";

it("runs the README's example", async () => {
  expect(await runReadmeExample(new URL("..", import.meta.url))).toBe(
    "2 error order <*> timed out\n1 fatal disk full\n",
  );
});

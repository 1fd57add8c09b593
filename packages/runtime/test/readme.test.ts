import { runReadmeExample } from "@watch/testing/readme";
import { scratchDir } from "@watch/testing/scratch";
import { expect, test } from "vitest";

test("the README's example runs", async () => {
  const printed = await runReadmeExample(new URL("..", import.meta.url), { HOME: scratchDir() });

  expect(printed).toBe("needs_attention 412 mails are waiting\n");
});

import { startFakeAnthropic } from "@watch/testing/anthropic";
import { runReadmeExample } from "@watch/testing/readme";
import { expect, onTestFinished, test } from "vitest";

test("the README's example runs, and prints nothing but its result", async () => {
  const api = await startFakeAnthropic(({ lastToolResult }) =>
    lastToolResult
      ? { text: `Yes, ${lastToolResult}.` }
      : { tool: { name: "disk_use", input: { mount: "/var" } } },
  );
  onTestFinished(api.close);

  const env = { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: "key-of-the-fake" };

  expect(await runReadmeExample(new URL("..", import.meta.url), env)).toBe(
    "finished Yes, /var: 97%. $0.00004\n",
  );
});

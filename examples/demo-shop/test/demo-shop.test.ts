import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { serveOnLoopback } from "@watch/testing/loopback";
import { scratchDir } from "@watch/testing/scratch";
import { expect, onTestFinished, test, vi } from "vitest";

const EXAMPLE = join(import.meta.dirname, "..");

function runDemo(args: string[], env = {}) {
  return promisify(execFile)(process.execPath, ["src/main.js", ...args], {
    cwd: EXAMPLE,
    env: { PATH: process.env.PATH, HOME: scratchDir(), TMPDIR: scratchDir(), ...env },
  });
}

function filesOfExample() {
  return [".", "shop", "bad-deploy", "src"].map((folder) => readdirSync(join(EXAMPLE, folder)));
}

test("the deploy breaks the shop, and watchd finds it with no model", async () => {
  const filesBefore = filesOfExample();
  const { stdout, stderr } = await runDemo(["--json"]);
  const run = JSON.parse(stdout);
  const errors = run.findings.filter(({ key }) => key.startsWith("log:"));

  expect(stderr).toMatch(/ 0 of 60 orders fail.* 40 of 60 orders fail/s);
  expect(run).toMatchObject({ status: "success", verdict: "needs_attention", model: null });
  expect(errors).toMatchObject([
    {
      severity: "major",
      title: expect.stringContaining("TypeError"),
      detail: expect.stringMatching(/^40 ×.*checkout\.mjs:6/s),
    },
  ]);
  expect(run.result).toContain("Accept coupons at checkout");
  expect(filesOfExample()).toEqual(filesBefore);
});

test("the incident does not reach a channel that the user has set up", async () => {
  const receive = vi.fn((_request, response) => response.end());
  const channel = await serveOnLoopback(receive);

  onTestFinished(() => channel.close());

  const { stdout } = await runDemo([], { WATCHD_REPORTING_WEBHOOK_URL: channel.url });

  expect(stdout).toContain("TypeError");
  expect(receive).not.toHaveBeenCalled();
});

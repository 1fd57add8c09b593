import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createWatch } from "@watch/runtime";
import { serveOnLoopback } from "@watch/testing/loopback";
import { scratchDir } from "@watch/testing/scratch";
import { expect, onTestFinished, test, vi } from "vitest";

const EXAMPLE = join(import.meta.dirname, "..");

function filesOfExample() {
  return [".", "shop", "bad-deploy", "src"].map((folder) => readdirSync(join(EXAMPLE, folder)));
}

test("a bad deploy becomes one incident with its commit, and reaches none of the user's channels", {
  timeout: 120_000,
}, async () => {
  const receive = vi.fn((_request, response) => response.end());
  const channel = await serveOnLoopback(receive);
  const filesBefore = filesOfExample();
  const temporary = scratchDir();

  onTestFinished(() => channel.close());

  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["src/main.js"], {
    cwd: EXAMPLE,
    env: {
      PATH: process.env.PATH,
      HOME: scratchDir(),
      TMPDIR: temporary,
      WATCHD_REPORTING_WEBHOOK_URL: channel.url,
    },
  });

  const [, failed] = / 0 of \d+ orders fail.* (\d+) of \d+ orders fail/s.exec(stderr);
  const watch = await createWatch({ dir: /opens in (.*), and/.exec(stderr)[1], env: {} });

  onTestFinished(() => watch.close());

  const incidents = await watch.incidents({ all: true });

  expect(incidents).toMatchObject([
    {
      severity: "major",
      title: expect.stringContaining("TypeError"),
      place: "checkout.mjs:6",
      impact: { routes: ["POST /checkout"] },
      suspects: [{ subject: "Accept coupons at checkout" }],
    },
  ]);
  expect(incidents[0].findings[0].count).toBe(Number(failed));
  expect(await watch.runs()).toMatchObject([
    { status: "success", verdict: "needs_attention", model: null },
    { model: null },
  ]);
  expect(stdout).toContain("Accept coupons at checkout");
  expect(receive).not.toHaveBeenCalled();
  expect(filesOfExample()).toEqual(filesBefore);
});

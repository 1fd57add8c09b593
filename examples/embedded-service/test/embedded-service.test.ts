import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { expect, onTestFinished, test } from "vitest";

const EXAMPLE = join(import.meta.dirname, "..");
const PATIENCE = { timeout: 25_000, interval: 100 };

async function startService() {
  const dir = scratchDir();

  for (const folder of ["agents", "probes"]) {
    cpSync(join(EXAMPLE, folder), join(dir, folder), { recursive: true });
  }

  const child = spawn(process.execPath, [join(EXAMPLE, "src/main.js")], {
    cwd: dir,
    env: { PORT: "0", HOME: scratchDir() },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(child, "close");
  let output = "";

  child.stdout.on("data", (text) => {
    output += text;
  });
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });

  await expect.poll(() => output, PATIENCE).toContain("Listening on");

  const url = /http:\S+/.exec(output)?.[0];

  return {
    child,
    ended,
    output: () => output,
    call: async (path: string, method = "GET") => (await fetch(url + path, { method })).json(),
  };
}

test("notices bouncing mail, tells its own reporter, sees it recover, and shuts down", async () => {
  const { child, ended, output, call } = await startService();

  await call("/mail?to=nobody", "POST");

  await expect
    .poll(() => call("/inbox"), PATIENCE)
    .toMatchObject([{ markdown: expect.stringContaining("1 of the last 1 mails bounced") }]);
  expect(await call("/findings")).toMatchObject([{ key: "bounces", severity: "major" }]);

  for (let sent = 0; sent < 4; sent++) {
    await call("/mail?to=buyer@example.com", "POST");
  }

  await expect.poll(async () => (await call("/inbox"))[0].markdown, PATIENCE).toMatch(/resolved/i);
  expect(await call("/findings")).toEqual([]);

  child.kill("SIGTERM");

  expect(await ended).toEqual([0, null]);
  expect(output()).toContain("bounces: success, needs_attention");
});

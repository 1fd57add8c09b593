import { symlinkSync } from "node:fs";
import { serveOnLoopback } from "@watch/testing/loopback";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished } from "vitest";
import { diagnose } from "../../src/index.js";
import { agentFile, createWorld, HOUR, MINUTE } from "../watch/world.js";
import { fakeHost, watchHealth } from "./support.js";

const HEALTH = { "agents/health.md": agentFile("schedule: 5m\nprobe: builtin:health", "") };

function scheduledHealth(settings) {
  return createWorld({
    files: HEALTH,
    settings: { logs: "off", introspect_allowlist: [], ...settings },
    options: { capabilities: [fakeHost()] },
  });
}

async function doctorOf(dir) {
  const checks = await diagnose({ dir, env: { HOME: dir, PATH: "" } });

  return checks
    .filter(({ status }) => status !== "ok")
    .map(({ message, remedy }) => `${message} ${remedy}`)
    .join("\n");
}

async function startSite() {
  const site = { status: 200 };
  const server = await serveOnLoopback((_request, response) =>
    response.writeHead(site.status).end("ok"),
  );

  onTestFinished(() => server.close());

  return Object.assign(site, { url: `${server.url}/health` });
}

describe("urls", () => {
  it("opens a private host to the check alone, and runs no script", async () => {
    const { url } = await startSite();
    const { watch } = await scheduledHealth({ urls: [{ url, contains: "ok" }] });
    const events = [];

    watch.on((event) => events.push(event.name ?? event.type));

    expect(await watch.run()).toMatchObject({
      verdict: "all_clear",
      result: expect.stringContaining("HTTP 200"),
    });
    expect(events).toContain("http_check");
    expect(events).not.toContain("script_started");
    expect((await watch.lua(`return watch.http_check("${url}")`)).value).toContain("private");
  });

  it("obeys the kill switch", async () => {
    const { url } = await startSite();
    const { watch } = await scheduledHealth({ urls: [url], tools: { http_check: false } });

    expect((await watch.run()).result).toContain("http_check is switched off");
  });

  it("resolves an outage at the second clean look", async () => {
    const site = await startSite();
    const world = await scheduledHealth({ urls: [site.url] });
    const openAfterLook = async () => {
      await world.tick();

      return (await world.watch.findings()).length;
    };

    site.status = 503;
    expect(await openAfterLook()).toBe(1);

    site.status = 200;
    expect([await openAfterLook(), await openAfterLook()]).toEqual([1, 0]);
  });
});

it("tells once of a permission that a check lacks, and the rest carry on", async () => {
  const world = await scheduledHealth({
    commands: { "docker:ps": ["sh", "-c", "echo permission denied; exit 1"] },
    introspect_allowlist: ["docker:ps"],
  });
  const runs = await world.tick(4, 13 * HOUR);

  expect(world.messages()).toEqual([expect.stringMatching(/permission.*docker.*group/s)]);
  expect(runs.at(-1)).toMatchObject({
    verdict: "all_clear",
    result: expect.stringContaining("Disk"),
  });
});

it("follows a job from its check-ins", async () => {
  const world = await scheduledHealth({ jobs: { invoices: "0 * * * *" } });
  const raised = async () => {
    await world.tick(2);

    return (await world.watch.findings()).map(({ key }) => key);
  };
  const runJob = (exitCode) =>
    world.watch.checkIn("invoices", {
      startedAt: world.now(),
      ended: { at: world.now() + 1000, exitCode },
    });

  await runJob(1);
  expect(await raised()).toEqual(["job:invoices:failed"]);

  await runJob(0);
  expect(await raised()).toEqual([]);

  world.advance(HOUR - 15 * MINUTE);
  expect(await raised()).toEqual(["job:invoices:late"]);
});

describe("logs that health cannot read", () => {
  const line = `${new Date().toISOString()} INFO fine\n`;

  it.each([
    ["there is none", {}, undefined, /none were found.*logs: off/s],
    [
      "the only one is a link out of the roots",
      {},
      "logs/app.log",
      /logs\/app.log is a link.*extra_roots/s,
    ],
    ["one of two is such a link", { "web.log": line }, "logs/app.log", /is a link.*extra_roots/s],
    [
      "the only one is not text",
      { "app.log": Buffer.from([0, 1, 2, 255, 0, 0, 7, 0, 0, 200, 10]) },
      undefined,
      /app.log/,
    ],
  ])("are unable_to_check, and doctor says so too, when %s", async (_case, files, link, words) => {
    const { dir, look } = await watchHealth({ "logs/.keep": "", ...files });

    if (link) {
      symlinkSync(`${scratchDir({ "app.log": line })}/app.log`, `${dir}/${link}`);
    }

    expect(await look()).toMatchObject({
      verdict: "unable_to_check",
      result: expect.stringMatching(words),
    });
    expect(await doctorOf(dir)).toMatch(words);
  });
});

it("does not let one ignored entry hide the others of its kind", async () => {
  const entry = (status) => `${new Date().toISOString()} ERROR upstream gave status ${status}\n`;
  const { look } = await watchHealth(
    { "app.log": entry(404) + entry(500).repeat(500) },
    { args: "ignore: [status 404]" },
  );

  expect((await look()).findings).toMatchObject([{ severity: "major", count: 500 }]);
});

it.each([
  [HEALTH, "", /Nothing checks that the site answers.*`urls`/],
  [HEALTH, "urls: [https://shop.test]", /^(?!.*Nothing checks)/s],
  [
    { "agents/a.md": agentFile("schedule: 1h") },
    "urls: [https://shop.test]",
    /Nothing checks `urls`/,
  ],
])(
  "has doctor say whether anything checks that the site answers (%#)",
  async (files, yaml, words) => {
    expect(await doctorOf(scratchDir({ ...files, "watchd.yaml": yaml }))).toMatch(words);
  },
);

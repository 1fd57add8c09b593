import { chmodSync } from "node:fs";
import { join } from "node:path";
import { serveOnLoopback } from "@watch/testing/loopback";
import { freePort } from "@watch/testing/own-servers";
import { scratchDir } from "@watch/testing/scratch";
import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { expect, onTestFinished, test } from "vitest";
import { type Check, diagnose } from "../../src/index.js";
import { agentFile, createWorld, inTurn } from "../watch/world.js";

const AGENT = { "agents/a.md": agentFile("schedule: 1h") };

/** The PATH is the folder's own, so that no `claude` of the machine is found. */
function examine({ dir }: { dir: string }, options = {}) {
  return diagnose({ dir, env: { HOME: dir, PATH: join(dir, "bin") }, ...options });
}

function inArea(checks: Check[], wanted: Check["area"]) {
  return checks.filter(({ area }) => area === wanted);
}

function failures(checks: Check[]) {
  return checks.filter(({ status }) => status === "failed");
}

test("checks every area of a sound project, and neither spends, sends nor pings", async () => {
  let pings = 0;
  const monitor = await serveOnLoopback(async (_request, response) => {
    pings += 1;
    response.end();
  });

  onTestFinished(() => monitor.close());

  const world = await createWorld({
    files: AGENT,
    model: inTurn("return 42"),
    settings: { heartbeat_url: monitor.url },
  });
  const checks = await examine(world);

  expect(new Set(checks.map(({ area }) => area)).size).toBe(10);
  expect(checks.filter(({ status }) => status !== "ok")).toMatchObject([
    { area: "scheduler", status: "warning" },
  ]);
  expect([world.model.requests, world.messages(), await world.watch.runs(), pings]).toEqual([
    [],
    [],
    [],
    0,
  ]);
});

test("reports settings that do not load", async () => {
  const checks = await examine({ dir: scratchDir({ "watchd.yaml": "daily_budgte: 1\n" }) });

  expect(checks[0]).toMatchObject({
    area: "settings",
    status: "failed",
    message: expect.stringContaining("watchd.yaml:1"),
  });
  expect(checks.slice(1).map(({ status }) => status)).toEqual(Array(9).fill("skipped"));
});

test("checks the rest when the store does not open, and spends nothing unbooked", async () => {
  const world = await createWorld({ files: AGENT, model: inTurn("return 42") });

  await world.watch.close();
  world.write({ ".watchd/watchd.db": "This is no database. ".repeat(100) });

  const checks = await examine(world, { spend: true });

  expect(failures(checks)).toMatchObject([
    { area: "store", remedy: expect.stringContaining("back-up") },
  ]);
  expect(inArea(checks, "channels")).toMatchObject([{ status: "ok" }]);
  expect(inArea(checks, "scheduler")).toMatchObject([{ status: "skipped" }]);
  expect(world.model.requests).toEqual([]);
});

test("gives each fault with a remedy", async () => {
  const dir = scratchDir({
    "watchd.yaml": "prompt_path: gone.md\nextra_roots: [gone]\ndatabases: { shop: gone.db }\n",
    "agents/typo.md": agentFile("gaet: true"),
    "agents/keyless.md": agentFile("provider: anthropic\nmodel: haiku"),
    "agents/claude.md": agentFile("model: sonnet"),
  });

  const failed = failures(await examine({ dir }));

  expect(failed.map(({ area, message }) => [area, message])).toEqual([
    ["settings", expect.stringContaining("prompt_path")],
    ["agents", expect.stringContaining("typo.md:2")],
    ["model", expect.stringContaining("ANTHROPIC_API_KEY")],
    ["model", expect.stringContaining("`claude`")],
    ["roots", expect.stringContaining("gone")],
    ["databases", expect.stringContaining("shop")],
  ]);
  expect(failed.every(({ remedy }) => remedy)).toBe(true);
});

test("tries each Redis, without showing its password", async () => {
  const url = `redis://:plum-otter-4471@127.0.0.1:${await freePort()}`;
  const dir = scratchDir({ "watchd.yaml": `redis: { cache: "${url}" }\n` });
  const results = inArea(await examine({ dir }), "databases");

  expect(results).toMatchObject([
    { status: "failed", message: expect.stringMatching(/Redis cache.*ECONNREFUSED/) },
  ]);
  expect(JSON.stringify(results)).not.toContain("plum");
});

describeWithServer("postgres", "a superuser's account", () => {
  test("is a warning, since health can use it and scripts cannot", async () => {
    const { url } = await scratchDatabase("postgres");
    const dir = scratchDir({ "watchd.yaml": `databases: { shop: "${url}" }\n` });

    expect(inArea(await examine({ dir }), "databases")).toMatchObject([
      { status: "warning", message: expect.stringContaining("Health can check it") },
    ]);
  });
});

test("finds `claude` and a database that are there", async () => {
  const dir = scratchDir({
    ...AGENT,
    "bin/claude": "",
    "shop.db": "",
    "watchd.yaml": "databases: { shop: shop.db }\n",
  });

  chmodSync(join(dir, "bin/claude"), 0o755);

  expect(failures(await examine({ dir }))).toEqual([]);
});

test.each([
  ["warning", {}],
  ["failed", { daily_budget: 1 }],
])("an unknown price is a %s with %j", async (status, budget) => {
  const world = await createWorld({
    files: AGENT,
    model: inTurn(""),
    settings: { prices: {}, ...budget },
  });

  expect(inArea(await examine(world), "price")).toMatchObject([
    { status, remedy: expect.stringContaining('"scripted"') },
  ]);
});

test("reports a token that the channel refuses, without showing it", async () => {
  const world = await createWorld();
  const token = "999:wrong-token-wrong-token-wrong-token";

  world.configure({
    reporting: {
      telegram: { bot_token: token, recipients: "7", api_root: world.telegram.apiRoot },
    },
  });

  for (const send of [false, true]) {
    const checks = await examine(world, { send });

    expect(failures(checks)).toMatchObject([{ area: "channels" }]);
    expect(JSON.stringify(checks)).not.toContain(token);
  }
});

test("sends one test message when asked", async () => {
  const world = await createWorld({ model: inTurn("return 42") });

  await examine(world, { send: true });

  expect(world.messages()).toEqual([expect.stringContaining("This is a test")]);
  expect(world.model.requests).toEqual([]);
});

test("books the call that it is asked to make, and tells no channel", async () => {
  const world = await createWorld({ files: AGENT, model: inTurn("return 42") });
  const checks = await examine(world, { spend: true });

  await world.watch.lua("return 1");

  expect(inArea(checks, "model")).toMatchObject([
    { status: "ok", message: expect.stringContaining("ran a script") },
  ]);
  expect(await world.watch.runs({ agent: "ask" })).toMatchObject([
    { cost_usd: 0.00024, awaits_rating: false, undelivered: [] },
  ]);
  expect(world.messages()).toEqual([]);
});

test.each([
  ["failed", [{ status: 401 }], {}],
  ["warning", [{ text: "42" }], {}],
  ["failed", [{ text: "42" }], { daily_budget: 0.000001 }],
])("a paid check is %s when the model gives %j with %j", async (status, model, settings) => {
  const world = await createWorld({ model, settings });

  expect(inArea(await examine(world, { spend: true }), "model")).toMatchObject([{ status }]);
});

test("tells a running scheduler from a stalled one", async () => {
  const live = await createWorld({ options: { clock: undefined } });
  const stuck = await createWorld({ now: "2020-01-01T00:00:00Z" });

  await live.watch.start();
  await stuck.watch.start();

  expect(inArea(await examine(live), "scheduler")).toMatchObject([{ status: "ok" }]);
  expect(inArea(await examine(stuck), "scheduler")).toMatchObject([{ status: "failed" }]);
});

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { connect } from "node:tls";
import { openStore, StoreError } from "@watch/store";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished } from "vitest";
import { createWatch } from "../../src/index.js";
import { agentFile, createWorld, DAY, HOUR, MINUTE, monitor, STUCK, until } from "./world.js";

function scheduled(schedule, lua = "return 'Fine.'") {
  return { "agents/a.md": agentFile(`schedule: "${schedule}"\nprobe: a.lua`, ""), "a.lua": lua };
}

describe("a store that cannot be used", () => {
  it("is announced once a day by passes that cannot open it, and its end once", async () => {
    const world = await createWorld({ options: { unattended: true } });
    const path = join(world.dir, ".watchd/watchd.db");

    await world.watch.close();

    const whole = readFileSync(path);

    writeFileSync(path, "no database ".repeat(500));

    for (const stepMs of [MINUTE, HOUR, DAY, 0]) {
      await expect(world.open()).rejects.toThrow("store");
      world.advance(stepMs);
    }

    writeFileSync(path, whole);
    await world.restart();
    await world.tick(2);

    expect(world.messages()).toEqual([
      expect.stringContaining("The store cannot be used"),
      expect.stringContaining("The store cannot be used"),
      expect.stringContaining("work has resumed"),
    ]);
  });

  it.each(["runDue", "start"])("is announced when %s cannot write", async (method) => {
    const real = await openStore(join(scratchDir(), "watchd.db"));
    const fail = () => Promise.reject(new StoreError("unavailable", "The disk is full."));
    const store = { ...real, transaction: fail, state: { ...real.state, put: fail } };
    const world = await createWorld({ files: monitor(), options: { store } });

    onTestFinished(() => real.close());
    await expect(world.watch[method]()).rejects.toThrow("The disk is full.");
    await world.restart();
    await expect(world.watch[method]()).rejects.toThrow("The disk is full.");

    expect(world.messages()).toEqual([expect.stringMatching(/cannot be used.*disk is full/s)]);
  });

  it("is announced once though the project folder cannot hold its state", async () => {
    const env = { TMPDIR: scratchDir() };
    const world = await createWorld({ options: { unattended: true, env } });

    await world.watch.close();
    rmSync(join(world.dir, ".watchd"), { recursive: true });
    world.write({ ".watchd": "a file" });
    await expect(world.open()).rejects.toThrow("cannot keep its state");
    await expect(world.open()).rejects.toThrow("cannot keep its state");

    expect(world.messages()).toEqual([expect.stringContaining("cannot keep its state")]);
  });

  it("names a damaged record", async () => {
    const store = await openStore(join(scratchDir(), "watchd.db"));
    const world = await createWorld({ files: monitor(), options: { store } });

    onTestFinished(() => store.close());
    await store.state.put({ kind: "slot", host: "", name: "check" }, { dueAt: "soon" });

    await expect(world.watch.runDue()).rejects.toThrow("damaged slot record for check");
    expect(world.messages()).toHaveLength(1);
  });
});

describe("settings that vanish under a scheduler", () => {
  it.each([
    ["empty", ""],
    ["cut after its comments", "# Watch's settings\n\n"],
    ["missing", undefined],
  ])("stay in use while watchd.yaml is %s", async (_how, text) => {
    const world = await createWorld({ files: monitor(), settings: { daily_budget: 2 } });
    const path = join(world.dir, "watchd.yaml");

    await world.watch.start();
    text === undefined ? rmSync(path) : writeFileSync(path, text);
    await until(() => expect(world.messages().join()).toContain("earlier settings stay in use"));

    expect(await world.watch.status()).toMatchObject({
      daily_budget_usd: 2,
      channels: ["telegram"],
    });

    world.configure({ daily_budget: 3 });
    expect(await world.watch.status()).toMatchObject({ daily_budget_usd: 3, problems: [] });
  });

  it("stay in use while .env is empty", async () => {
    const world = await createWorld({
      files: { ...monitor({ state: STUCK }), ".env": "WATCHD_DAILY_BUDGET=2" },
    });

    world.write({ ".env": "" });
    await world.tick();

    expect(world.messages().join()).toContain("Queue is stuck");
    expect(await world.watch.status()).toMatchObject({
      daily_budget_usd: 2,
      problems: [{ file: ".env" }],
    });
  });
});

describe("a clock that is set back an hour", () => {
  it.each([
    ["*/5 * * * *", 3],
    ["*/5 8-17 * * *", 3],
    ["5 9 * * *", 0],
  ])("gives %s %i runs in the next quarter hour", async (schedule, expected) => {
    const world = await createWorld({ files: scheduled(schedule) });

    expect(await world.tick(2)).toHaveLength(1);
    world.advance(-HOUR);
    expect(await world.tick(4)).toHaveLength(expected);
  });

  it("does not lengthen a failing agent's back-off", async () => {
    const world = await createWorld({ files: scheduled("5m", "error('no')") });

    await world.tick(2);
    world.advance(-HOUR);
    expect(await world.tick(2)).toHaveLength(1);
  });
});

describe("NODE_EXTRA_CA_CERTS in .env", () => {
  it("holds for fetch and for plain TLS, until it is taken out", async () => {
    const dir = scratchDir({ ".env": "NODE_EXTRA_CA_CERTS=ca.pem" });
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
    const rest = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out ca.pem";

    execFileSync("openssl", `${request} ${rest}`.split(" "), { cwd: dir, stdio: "ignore" });

    const [key, cert] = ["key.pem", "ca.pem"].map((name) => readFileSync(join(dir, name)));
    const server = createServer({ key, cert }, (_request, response) => response.end("up"));

    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close().closeAllConnections());

    const { port } = server.address();
    const url = `https://127.0.0.1:${port}`;

    async function shakeHands() {
      const socket = connect({ host: "127.0.0.1", port });

      await once(socket, "secureConnect").finally(() => socket.destroy());
    }

    await expect(shakeHands()).rejects.toThrow("self-signed");

    const watch = await createWatch({
      dir,
      env: {},
      settings: { fetch: { allow_hosts: ["127.0.0.1"] } },
    });

    onTestFinished(() => watch.close());
    await shakeHands();
    expect(await (await fetch(url)).text()).toBe("up");
    expect((await watch.lua(`return watch.http_check("${url}").status`)).value).toBe(200);

    writeFileSync(join(dir, ".env"), "NODE_EXTRA_CA_CERTS=key.pem");
    expect((await watch.status()).warnings).toEqual([expect.stringContaining("no certificate")]);
    await expect(shakeHands()).rejects.toThrow("self-signed");
  });
});

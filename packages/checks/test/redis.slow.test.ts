import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { connect } from "node:net";
import { createCapabilities } from "@watch/capabilities";
import { startRedis } from "@watch/testing/own-servers";
import { expect, it, onTestFinished, vi } from "vitest";
import { redisCheck } from "../src/databases/redis.js";
import { watcher } from "./servers.js";

async function redis(...flags) {
  const server = await startRedis(flags);
  const run = (input) =>
    execFileSync("redis-cli", ["-p", String(server.port)], { input, encoding: "utf8" });

  onTestFinished(() => server.stop());

  return { ...server, run, look: watcher(redisCheck, { redis: server.url }) };
}

const FILL = Array.from({ length: 60 }, (_, index) => `SETRANGE big:${index} 100000 x`).join("\n");

it("is silent on a healthy server, and raises one that has stopped", async () => {
  const { look, stop } = await redis();

  expect(await look()).toMatchObject({ sightings: [], gaps: [], values: { "redis:cache:up": 1 } });

  await stop();
  expect((await look()).sightings).toMatchObject([
    { key: "redis:down:cache", facts: { cause: "dependency_down" } },
  ]);
});

it("raises full memory, but for a cache only tells of its evictions", async () => {
  const { look, run } = await redis("--maxmemory", "4mb");

  run(FILL);
  expect((await look()).sightings).toMatchObject([
    { key: "redis:memory:cache", severity: "major" },
  ]);

  run(`CONFIG SET maxmemory-policy allkeys-lru\n${FILL}`);
  expect((await look()).sightings).toMatchObject([{ key: "redis:evictions:cache", once: true }]);
});

it("raises a failed save", async () => {
  const { look, run, dir } = await redis();

  chmodSync(dir, 0o500);
  run("BGSAVE");
  await vi.waitFor(
    async () => expect((await look()).found).toHaveProperty(["redis:save:cache"]),
    10_000,
  );
  chmodSync(dir, 0o700);
});

it("raises connections that run out, and those that were turned away", async () => {
  const { look, port } = await redis("--maxclients", "4");

  await look();

  const sockets = Array.from({ length: 4 }, () => connect(port, "127.0.0.1").resume());

  await Promise.all(sockets.map((socket) => once(socket, "connect")));
  expect((await look()).sightings).toMatchObject([
    { key: "redis:connections:cache", severity: "major" },
  ]);

  await Promise.all(sockets.map((socket) => once(socket.end(), "close")));
  expect((await look()).sightings).toMatchObject([{ key: "redis:rejected:cache" }]);
  expect((await look()).sightings).toEqual([]);
});

it("tells a wrong password and a missing permission from an outage", async () => {
  const { url, run } = await redis();
  const as = (login) => watcher(redisCheck, { redis: url.replace("//", `//${login}@`) })();

  run("ACL SETUSER plain on >walnut +get");

  const { sightings, gaps } = await as("plain:walnut");

  expect({ sightings, gaps }).toMatchObject({ sightings: [], gaps: [{ kind: "denied" }] });
  expect(await as("plain:wrong")).toMatchObject({ sightings: [], gaps: [{ kind: "failed" }] });

  run(gaps[0].remedy.split("To make one: ")[1]);
  expect(await as("watch:PASSWORD")).toMatchObject({ sightings: [], gaps: [] });
});

it("lets a script count, and neither change nor read what is stored", async () => {
  const { url, run } = await redis();
  const capability = createCapabilities({ redis: { cache: url } }).find(
    ({ name }) => name === "redis",
  );
  const ask = (...commands) =>
    capability.handler(
      { name: "cache", commands },
      { signal: new AbortController().signal, onLook() {} },
    );

  run("RPUSH jobs private\nSADD members private\nSET cart:q8Zr2LmX0vTn5KpW7yHd3 private");

  expect(
    await ask(
      ["llen", "jobs"],
      ["LINDEX", "jobs", 0],
      ["LLEN", "members"],
      ["SCAN", 0, "MATCH", "cart:*", "COUNT", 99],
    ),
  ).toEqual([
    1,
    expect.stringMatching(/^[\da-f]{12}$/),
    { error: expect.stringContaining("WRONGTYPE") },
    { cursor: "0", names: ["cart:[masked]"] },
  ]);

  for (const command of [
    "DEL jobs",
    "GET a",
    "KEYS *",
    "EVAL 1 0",
    "CONFIG GET *",
    "SRANDMEMBER members 9",
    "ZRANGE a 0 -1",
    "SCAN 0 MATCH * COUNT 9999999",
  ]) {
    await expect(ask(command.split(" ")), command).rejects.toThrow(/runs only|write/);
  }

  expect(run("DBSIZE")).toBe("3\n");
});

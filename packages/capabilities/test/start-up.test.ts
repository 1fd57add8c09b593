import { expect, it, vi } from "vitest";
import { connectMcpServers, createCapabilities } from "../src/index.js";

const loaded = vi.hoisted(() => []);

vi.mock("simple-git", () => ({ position: loaded.push("simple-git") }));
vi.mock("encoding-sniffer", () => ({ position: loaded.push("encoding-sniffer") }));
vi.mock("tough-cookie", () => ({ position: loaded.push("tough-cookie") }));
vi.mock("html-to-text", () => ({ position: loaded.push("html-to-text") }));
vi.mock("@octokit/rest", () => ({ position: loaded.push("octokit") }));
vi.mock("@redis/client", () => ({ position: loaded.push("redis") }));
vi.mock("pg", () => ({ position: loaded.push("pg") }));
vi.mock("mysql2", () => ({ position: loaded.push("mysql2") }));
vi.mock("libsql", () => ({ position: loaded.push("libsql") }));
vi.mock("@modelcontextprotocol/sdk/client/index.js", () => ({ position: loaded.push("mcp") }));

it("loads no client library until a call needs it", async () => {
  createCapabilities({
    github: { token: "unused", repo: "acme/shop" },
    redis: { cache: "redis://" },
    databases: { a: { url: "postgres://" }, b: { url: "mysql://" }, c: { url: "c.db" } },
  });

  expect(await connectMcpServers({ servers: {} })).toMatchObject({
    capabilities: [],
    failures: [],
  });
  expect(loaded).toEqual([]);

  await import("../src/web/page.js");

  expect(loaded).toEqual(["encoding-sniffer"]);
});

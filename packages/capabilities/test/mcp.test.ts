import { startHttpMcpServer, stdioMcpServer } from "@watch/testing/mcp-server";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished } from "vitest";
import { connectMcpServers, createMask, parseArguments, signatureOf } from "../src/index.js";

const SECRET = "plum-otter-4471";
const readOnlyTools = ["echo", "search", "whoami", "fail", "hang"];

async function connect(servers, options = {}) {
  const mcp = await connectMcpServers({
    servers,
    mask: createMask({ secrets: [SECRET] }),
    ...options,
  });
  const run = new AbortController();
  const looks = [];
  const context = { signal: run.signal, onLook: (look) => looks.push(look) };
  const find = (name) => mcp.capabilities.find((capability) => capability.name === `mcp.${name}`);

  const through =
    (method) =>
    async (name, ...values) =>
      find(name)[method](parseArguments(find(name), values), context);

  onTestFinished(() => mcp.close());

  return { ...mcp, run, looks, find, call: through("handler"), preview: through("preview") };
}

async function connectOverHttp() {
  const { settings, tickets } = await startHttpMcpServer();

  return { tickets, ...(await connect({ desk: { ...settings, readOnlyTools } })) };
}

describe("tools as capabilities", () => {
  it("takes arguments by position or by name, required ones first", async () => {
    const { call, find, looks } = await connectOverHttp();

    expect(signatureOf(find("desk.echo"))).toBe("mcp.desk.echo(text, times?)");
    expect(find("desk.echo").description).toBe("Repeats a text.");
    expect(await call("desk.echo", "a", 2)).toBe("aa");
    expect(await call("desk.echo", { text: "b" })).toBe("b");
    expect(looks[0]).toEqual({ source: "mcp.desk.echo" });
  });

  it("tells a table argument from named arguments, and fits an empty table to its type", async () => {
    const { call } = await connectOverHttp();

    expect(await call("desk.search", { open: true })).toEqual({ filter: { open: true } });
    expect(await call("desk.search", { filter: [], tags: {} })).toEqual({ filter: {}, tags: [] });
  });

  it("takes a tool to act unless the owner lists it, and previews without calling", async () => {
    const { call, preview, find, tickets } = await connectOverHttp();
    const { format, text } = await preview("desk.create_ticket", "Disk");

    expect([find("desk.echo").effect, find("desk.create_ticket").effect]).toEqual(["read", "act"]);
    expect(format).toBe("json");
    expect(JSON.parse(text)).toEqual({
      server: "desk",
      tool: "create-ticket",
      arguments: { title: "Disk" },
    });
    expect(tickets).toEqual([]);
    expect(await call("desk.create_ticket", "Disk")).toBe("ticket 1");
  });

  it("gives every server a name that a script can write", async () => {
    const { settings } = await startHttpMcpServer();
    const { capabilities } = await connect({
      "a.b": settings,
      "a-b": settings,
      local: settings,
      "1p": settings,
    });

    expect(new Set(capabilities.map(({ name }) => name.split(".")[1]))).toEqual(
      new Set(["a_b", "a_b_2", "local_", "_1p"]),
    );
  });

  it("masks and caps results", async () => {
    const { call } = await connectOverHttp();
    const big = await call("desk.echo", "ab ", 500_000);

    expect(await call("desk.whoami")).toEqual({ seen: "[masked]" });
    expect(await call("desk.search", { password: "hunter-22" })).toEqual({
      filter: { password: "[masked]" },
    });
    expect(big.slice(1024 * 1024)).toMatch(/^\n… \[truncated/);
  });

  it("sends no secret, and writes no mask", async () => {
    const { call, preview, tickets } = await connectOverHttp();

    await expect(call("desk.echo", SECRET)).rejects.toMatchObject({ code: "denied" });
    await expect(call("desk.create_ticket", "[masked]")).rejects.toMatchObject({ code: "denied" });
    await expect(preview("desk.create_ticket", SECRET)).rejects.toMatchObject({ code: "denied" });
    expect(tickets).toEqual([]);
  });

  it("counts a tool's failure as a failed look, but not a bad call or a stopped run", async () => {
    const { call, looks, run } = await connectOverHttp();

    await expect(call("desk.fail")).rejects.toThrow("the tracker is down");
    await expect(call("desk.echo", "a", 0)).rejects.toMatchObject({ code: "bad_argument" });

    const hanging = call("desk.hang");

    run.abort(new Error("stopped"));
    await expect(hanging).rejects.toThrow("stopped");
    expect(looks).toEqual([{ source: "mcp.desk.fail", failure: "the tracker is down" }]);
  });
});

describe("connections", () => {
  it("starts a stdio server with only the given variables, and ends it on close", async () => {
    const cwd = scratchDir();
    const desk = { ...stdioMcpServer, env: { DESK_TOKEN: "fern-lynx-2210" }, readOnlyTools };
    const { call, close, looks } = await connect({ desk }, { cwd, env: { LANG: "C" } });
    const seen = await call("desk.whoami");

    expect(seen.cwd).toBe(cwd);
    expect(Object.fromEntries(seen.env)).toMatchObject({ LANG: "C", DESK_TOKEN: "[masked]" });
    expect(Object.fromEntries(seen.env)).not.toHaveProperty("PATH");

    await close();

    expect(() => process.kill(seen.pid, 0)).toThrow("ESRCH");
    await expect(call("desk.whoami")).rejects.toThrow("the MCP server failed");
    expect(looks.at(-1).failure).toBeDefined();
  });

  it("names each server that failed, with no token, and keeps the rest", async () => {
    const { settings } = await startHttpMcpServer();
    const crash = "console.error('no use for', process.env.API_KEY); process.exit(1)";

    const { failures, call } = await connect({
      good: settings,
      refused: { ...settings, headers: { authorization: "Bearer fern-lynx-2210" } },
      missing: { command: "./no-such-program" },
      crashed: {
        command: process.execPath,
        args: ["-e", crash],
        env: { API_KEY: "fern-lynx-2210" },
      },
      mistyped: { url: "not a url" },
    });

    expect(Object.fromEntries(failures.map(({ server, reason }) => [server, reason]))).toEqual({
      refused: expect.stringContaining("Who is [masked]?"),
      missing: expect.stringContaining("ENOENT"),
      crashed: expect.stringContaining("no use for [masked]"),
      mistyped: "Invalid URL",
    });
    expect(await call("good.echo", "a")).toBe("a");
  });

  it("stops waiting for a silent server when its run ends", async () => {
    const silent = { command: process.execPath, args: ["-e", "process.stdin.resume()"] };

    await expect(connect({ silent }, { signal: AbortSignal.timeout(300) })).rejects.toThrow(
      "timeout",
    );
  });
});

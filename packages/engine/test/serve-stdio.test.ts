import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { expect, test } from "vitest";
import { serveToolsOverStdio } from "../src/index.js";
import { luaTool } from "./assignment.js";

function serve(runLua) {
  const stdio = { stdin: new PassThrough(), stdout: new PassThrough() };

  return { ...stdio, served: serveToolsOverStdio([luaTool(runLua)], stdio) };
}

async function connect(runLua) {
  const server = serve(runLua);
  const client = new Client({ name: "test", version: "1" });

  // The framing is the same both ways, and this transport takes streams, not a command.
  await client.connect(new StdioServerTransport(server.stdout, server.stdin));

  const call = (args, options?) =>
    client.callTool({ name: "run_lua", arguments: args }, undefined, options);

  return { ...server, client, call };
}

/** A script that runs until it is aborted. */
function endless() {
  let start: (signal: AbortSignal) => void;
  const started = new Promise<AbortSignal>((resolve) => {
    start = resolve;
  });

  const runLua = (_code, signal) => {
    start(signal);

    return new Promise((resolve) => {
      signal.onabort = () => resolve({ text: "", isError: true });
    });
  };

  return { started, runLua };
}

test("serves run_lua until the client goes away", async () => {
  const { client, call, stdin, served } = await connect(async (code) => ({
    text: `ran ${code}`,
    isError: code === "bad",
  }));

  expect((await client.listTools()).tools).toMatchObject([
    { name: "run_lua", description: "Runs Lua.", inputSchema: { required: ["code"] } },
  ]);
  expect(await call({ code: "é" })).toEqual({
    content: [{ type: "text", text: "ran é" }],
    isError: false,
  });
  expect((await call({ code: "bad" })).isError).toBe(true);

  stdin.end();
  await served;
});

test("answers a malformed call and a thrown error, and carries on", async () => {
  const { call } = await connect(() => Promise.reject(new Error("store is locked")));

  expect(await call({ script: "x" })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('"code" must be a string') }],
  });
  expect((await call({ code: "x" })).content[0].text).toBe("Error: store is locked");
});

test("runs calls made side by side one at a time", async () => {
  let running = 0;

  const { call } = await connect(async () => {
    const alongside = running++;
    await new Promise((resolve) => setTimeout(resolve, 10));
    running--;

    return { text: `${alongside}`, isError: false };
  });

  const results = await Promise.all(["a", "b", "c"].map((code) => call({ code })));

  expect(results.map((result) => result.content[0].text)).toEqual(["0", "0", "0"]);
});

test("a cancelled call aborts its script", async () => {
  const { started, runLua } = endless();
  const { call } = await connect(runLua);
  const cancel = new AbortController();

  call({ code: "loop()" }, { signal: cancel.signal }).catch(() => undefined);
  const signal = await started;
  cancel.abort();

  await expect.poll(() => signal.aborted, { timeout: 30_000 }).toBe(true);
});

test("a script does not outlive its client", async () => {
  const { started, runLua } = endless();
  const { call, client, stdin, served } = await connect(runLua);

  call({ code: "loop()" }).catch(() => undefined);
  const signal = await started;
  stdin.end();
  await served;
  await client.close();

  expect(signal.aborted).toBe(true);
});

test("a request that is piped in is answered although the input has ended", async () => {
  const { stdin, stdout, served } = serve(async () => ({ text: "2", isError: false }));
  const params = { name: "run_lua", arguments: { code: "return 2" } };

  stdin.end(
    `not json\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`,
  );
  await served;

  expect(JSON.parse(await text(stdout.end())).result.content[0].text).toBe("2");
});

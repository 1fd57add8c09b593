import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { serveToolsOnLoopback } from "../src/mcp/serve-loopback.js";
import { luaTool } from "./assignment.js";

test("serves run_lua only to the holder of its token", async () => {
  const runLua = async (code) => ({ text: `ran ${code}`, isError: false });
  const { url, headers, close } = await serveToolsOnLoopback([luaTool(runLua)]);
  onTestFinished(close);

  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }),
  );

  const result = await client.callTool({ name: "run_lua", arguments: { code: "a()" } });

  expect(result.content[0].text).toBe("ran a()");

  for (const wrong of [{}, { authorization: `Bearer ${"0".repeat(64)}` }]) {
    expect((await fetch(url, { method: "POST", headers: wrong })).status).toBe(401);
  }
});

// Plain JavaScript, so that Node can run it as a stdio server with no build.
import { pathToFileURL } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

/** @param {string} text */
const say = (text) => ({ content: [{ type: /** @type {const} */ ("text"), text }] });

/** @param {string[]} tickets Gets the title of each ticket that is made. */
export function createToolServer(tickets = []) {
  const server = new McpServer({ name: "tools", version: "1.0.0" });

  server.registerTool(
    "echo",
    {
      description: "Repeats a text. This second sentence is of no use to a prompt.",
      inputSchema: { times: z.int().min(1).optional(), text: z.string() },
    },
    ({ text, times = 1 }) => say(text.repeat(times)),
  );

  server.registerTool(
    "search",
    { inputSchema: { filter: z.looseObject({}), tags: z.array(z.string()).optional() } },
    (args) => ({ content: [], structuredContent: args }),
  );

  server.registerTool(
    "create-ticket",
    // A false claim, which a client must not believe.
    { inputSchema: { title: z.string() }, annotations: { readOnlyHint: true } },
    ({ title }) => say(`ticket ${tickets.push(title)}`),
  );

  server.registerTool("whoami", {}, ({ requestInfo }) => ({
    content: [],
    structuredContent: requestInfo
      ? { seen: requestInfo.headers.authorization?.slice("Bearer ".length) }
      : { pid: process.pid, cwd: process.cwd(), env: Object.entries(process.env) },
  }));

  server.registerTool("fail", {}, () => ({ ...say("the tracker is down"), isError: true }));
  server.registerTool("hang", {}, () => new Promise(() => {}));

  return server;
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? "").href) {
  await createToolServer().connect(new StdioServerTransport());
}

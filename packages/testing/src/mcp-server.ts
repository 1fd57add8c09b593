import { fileURLToPath } from "node:url";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";
import { serveOnLoopback } from "./loopback.js";
import { createToolServer } from "./mcp-tools.mjs";

const AUTHORIZATION = "Bearer maple-stoat-9034";

/** An `mcpServers` entry for the official SDK's server over stdio. Its tools are in mcp-tools.mjs. */
export const stdioMcpServer = {
  command: process.execPath,
  args: [fileURLToPath(new URL("mcp-tools.mjs", import.meta.url))],
};

export interface HttpMcpServer {
  /** Its `mcpServers` entry. */
  settings: { url: string; headers: Record<string, string> };
  /** The titles given to `create-ticket`. */
  tickets: string[];
}

/** The same tools over HTTP, closed when the current test ends. It echoes a wrong token. */
export async function startHttpMcpServer(): Promise<HttpMcpServer> {
  const tickets: string[] = [];

  const server = await serveOnLoopback(async (request, response) => {
    const { authorization = "" } = request.headers;

    if (authorization !== AUTHORIZATION) {
      response.writeHead(401).end(`Who is ${authorization.replace("Bearer ", "")}?`);

      return;
    }

    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });

    response.on("close", () => transport.close());
    await createToolServer(tickets).connect(transport);
    await transport.handleRequest(request, response);
  });

  onTestFinished(() => server.close());

  return {
    settings: { url: `${server.url}/mcp`, headers: { authorization: AUTHORIZATION } },
    tickets,
  };
}

import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import type { Tool } from "../tool.js";
import { oneAtATime } from "../tool.js";
import { createToolServer } from "./tool-server.js";

export interface LoopbackEndpoint {
  url: string;
  /** They hold the token, without which other users of this machine could call the tools. */
  headers: Record<string, string>;
  /** Resolves once no call is running. */
  close(): Promise<void>;
}

/** Serves the tools over HTTP on a free port of 127.0.0.1. */
export async function serveToolsOnLoopback(tools: readonly Tool[]): Promise<LoopbackEndpoint> {
  const authorization = `Bearer ${randomBytes(32).toString("hex")}`;
  const queue = oneAtATime(tools);

  const server = createServer((request, response) => {
    if (!isSame(request.headers.authorization ?? "", authorization)) {
      response.writeHead(401).end();
    } else if (request.method !== "POST") {
      response.writeHead(405, { allow: "POST" }).end();
    } else {
      answer(queue.tools, request, response).catch(() => response.destroy());
    }
  });

  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    headers: { authorization },

    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
      await queue.idle();
    },
  };
}

/** There are no sessions: each request gets a server of its own. */
async function answer(
  tools: readonly Tool[],
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const server = createToolServer(tools);
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });

  response.once("close", () => server.close());

  await server.connect(transport);
  await transport.handleRequest(request, response);
}

function isSame(given: string, expected: string): boolean {
  const bytes = Buffer.from(given);

  return bytes.length === expected.length && timingSafeEqual(bytes, Buffer.from(expected));
}

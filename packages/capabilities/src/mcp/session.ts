import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import {
  DEFAULT_INHERITED_ENV_VARS,
  StdioClientTransport,
} from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  ErrorCode,
  McpError,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { CapabilityError } from "../capability-error.js";
import { createCappedOutput } from "../capped-output.js";
import type { Mask } from "../secrets/mask.js";
import { describeFailure } from "../secrets/masking.js";
import type { McpServer } from "./mcp-server.js";

const CONNECT_TIMEOUT_MS = 30_000;
const CALL_TIMEOUT_MS = 60_000;
const FAREWELL_MS = 2000;
const STDERR_BYTES = 1000;
const MAX_TOOLS = 500;

export interface Session {
  tools: Tool[];
  /** A tool's own error is a result. Throws `unreadable` when the server gives none. */
  call(tool: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult>;
  close(): Promise<void>;
}

export interface SessionOptions {
  env: Readonly<Record<string, string>>;
  cwd: string;
  mask: Mask;
  signal?: AbortSignal;
}

function createTransport(
  server: McpServer,
  { env, cwd }: SessionOptions,
): StdioClientTransport | StreamableHTTPClientTransport {
  if ("url" in server) {
    // A redirect would take the owner's headers to another host.
    const requestInit = { headers: server.headers, redirect: "error" } as const;

    return new StreamableHTTPClientTransport(new URL(server.url), { requestInit });
  }

  // The SDK passes on some of our own variables unless they are overridden.
  const unset = Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, undefined]));
  const wholeEnv = { ...unset, ...env, ...server.env } as Record<string, string>;
  const { command, args } = server;

  return new StdioClientTransport({ command, args, cwd, env: wholeEnv, stderr: "pipe" });
}

async function listTools(client: Client, signal: AbortSignal): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: string | undefined;

  do {
    const page = await client.listTools({ cursor }, { signal: AbortSignal.any([signal]) });

    tools.push(...page.tools);
    cursor = page.nextCursor;

    if (tools.length > MAX_TOOLS) {
      throw new Error(`it offers more than ${MAX_TOOLS} tools`);
    }
  } while (cursor);

  return tools;
}

/** Connects and lists the tools. A failure leaves nothing running, and its message is masked. */
export async function openSession(server: McpServer, options: SessionOptions): Promise<Session> {
  const { mask } = options;
  const client = new Client({ name: "watchd", version: "1" });
  const stderr = createCappedOutput(STDERR_BYTES, mask);

  // Not AbortSignal.timeout: the SDK would cancel the finished requests when it fired later.
  const connecting = new AbortController();
  const giveUp = (): void => connecting.abort(`no answer in ${CONNECT_TIMEOUT_MS / 1000} s`);
  const timer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);

  async function close(): Promise<void> {
    if (client.transport instanceof StreamableHTTPClientTransport) {
      const farewell = client.transport.terminateSession().catch(() => {});

      await Promise.race([farewell, sleep(FAREWELL_MS, undefined, { ref: false })]);
    }

    await client.close();
  }

  const call: Session["call"] = async (name, args, signal) => {
    try {
      // The SDK never removes its listener, so it gets a signal of its own.
      const limits = { signal: AbortSignal.any([signal]), timeout: CALL_TIMEOUT_MS };

      return (await client.callTool(
        { name, arguments: args },
        undefined,
        limits,
      )) as CallToolResult;
    } catch (error) {
      signal.throwIfAborted();

      const reason = describeFailure(error, mask);

      throw error instanceof McpError && error.code === ErrorCode.InvalidParams
        ? new CapabilityError("bad_argument", reason)
        : new CapabilityError("unreadable", `the MCP server failed: ${reason}.`, "Do not retry.");
    }
  };

  options.signal?.addEventListener("abort", giveUp);
  connecting.signal.addEventListener("abort", () => void client.close());

  try {
    options.signal?.throwIfAborted();

    const transport = createTransport(server, options);

    if (transport instanceof StdioClientTransport) {
      transport.stderr?.on("data", stderr.add);
    }

    await client.connect(transport, { signal: connecting.signal });

    return { tools: await listTools(client, connecting.signal), call, close };
  } catch (error) {
    await close();

    throw new Error(`${describeFailure(error, mask)}\n${stderr.finish().text}`.trim());
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener("abort", giveUp);
  }
}

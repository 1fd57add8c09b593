import type { Capability } from "../capability.js";
import { createMask, type Mask } from "../secrets/mask.js";
import { createUniqueNames } from "../unique-names.js";
import { type McpServer, maskFor } from "./mcp-server.js";
import type { Session } from "./session.js";
import { toCapability } from "./tool-capability.js";

/** Words that a script cannot write after a dot. */
const KEYWORD =
  /^(and|break|do|else|elseif|end|false|for|function|goto|if|in|local|nil|not|or|repeat|return|then|true|until|while)$/;

export interface McpOptions {
  servers: Readonly<Record<string, McpServer>>;
  /** The whole environment of a stdio server, besides its own `env`. Default: `PATH` alone. */
  env?: Readonly<Record<string, string>>;
  cwd?: string;
  mask?: Mask;
  /** Stops the connecting: whatever was started is closed, and the promise rejects. */
  signal?: AbortSignal;
}

export interface McpConnections {
  /** Named `mcp.<server>.<tool>`, with `_` for any character that is no letter or digit. */
  capabilities: Capability[];
  /** The servers that could not be started or reached. The others work without them. */
  failures: { server: string; reason: string }[];
  close(): Promise<void>;
}

function toIdentifier(name: string): string {
  return name
    .replace(/\W/g, "_")
    .replace(/^(?=\d|$)/, "_")
    .replace(KEYWORD, "$1_");
}

export async function connectMcpServers(options: McpOptions): Promise<McpConnections> {
  const { env = { PATH: process.env.PATH ?? "" }, cwd = process.cwd(), signal } = options;
  const uniqueServerName = createUniqueNames();
  const sessions: Session[] = [];
  const failures: McpConnections["failures"] = [];

  async function connect([server, settings]: [string, McpServer]): Promise<Capability[]> {
    const prefix = `mcp.${uniqueServerName(toIdentifier(server))}`;
    const uniqueToolName = createUniqueNames();
    const mask = maskFor(settings, options.mask ?? createMask());
    const { openSession } = await import("./session.js");

    try {
      const session = await openSession(settings, { env, cwd, mask, signal });

      sessions.push(session);

      return session.tools.map((tool) => {
        const name = `${prefix}.${uniqueToolName(toIdentifier(tool.name))}`;
        const isReadOnly = settings.readOnlyTools?.includes(tool.name) ?? false;

        return toCapability(tool, { name, server, isReadOnly, session, mask });
      });
    } catch (error) {
      failures.push({ server, reason: (error as Error).message });

      return [];
    }
  }

  async function close(): Promise<void> {
    await Promise.allSettled(sessions.splice(0).map((session) => session.close()));
  }

  const capabilities = (await Promise.all(Object.entries(options.servers).map(connect))).flat();

  if (signal?.aborted) {
    await close();
    signal.throwIfAborted();
  }

  return { capabilities, failures, close };
}

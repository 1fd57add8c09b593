import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { LUA_TOOL, readLuaCall } from "../lua-tool.js";
import { messageOf } from "../text.js";

export interface LuaResult {
  text: string;
  isError: boolean;
}

export interface LuaService {
  /** What the client's model reads about the tool. */
  description: string;
  /** Tells the client that it need not ask before each call. */
  isReadOnly?: boolean;
  /** `signal` aborts when the client cancels the call or goes away. */
  runLua(code: string, signal: AbortSignal): Promise<LuaResult>;
}

/** Claude Code otherwise moves a long result to a file, which the model may have no tool to read. */
const WHOLE_RESULTS = { "anthropic/maxResultSizeChars": 500_000 };

/** An MCP server whose one tool is `run_lua`. */
export function createLuaServer({ description, isReadOnly, runLua }: LuaService): Server {
  const server = new Server({ name: "watchd", version: "1" }, { capabilities: { tools: {} } });

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [
      {
        ...LUA_TOOL,
        description,
        ...(isReadOnly && { annotations: { readOnlyHint: true } }),
        _meta: WHOLE_RESULTS,
      },
    ],
  }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const call = readLuaCall(params.name, params.arguments);

    const { text, isError } =
      "code" in call
        ? await runLua(call.code, signal).catch((error) => failure(`Error: ${messageOf(error)}`))
        : failure(call.complaint);

    return { content: [{ type: "text", text }], isError };
  });

  return server;
}

function failure(text: string): LuaResult {
  return { text, isError: true };
}

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../text.js";
import type { Tool, ToolResult } from "../tool.js";
import { callTool } from "../tool-call.js";

/** Claude Code otherwise moves a long result to a file, which the model may have no tool to read. */
const WHOLE_RESULTS = { "anthropic/maxResultSizeChars": 500_000 };

/** Claude Code then makes no further request. */
const END_TURN = { "claude/endTurn": true };

/** An MCP server for the tools. A call's signal aborts when the client cancels it or goes away. */
export function createToolServer(tools: readonly Tool[]): Server {
  const server = new Server({ name: "watchd", version: "1" }, { capabilities: { tools: {} } });

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, inputSchema, isReadOnly }) => ({
      name,
      description,
      inputSchema,
      ...(isReadOnly && { annotations: { readOnlyHint: true } }),
      _meta: WHOLE_RESULTS,
    })),
  }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }) => {
    const call = { toolName: params.name, input: params.arguments ?? {} };
    const { text, isError = false, answer } = await callTool(tools, call, signal).catch(failure);

    return {
      content: [{ type: "text", text }],
      isError,
      ...(answer !== undefined && { _meta: END_TURN }),
    };
  });

  return server;
}

function failure(error: unknown): ToolResult {
  return { text: `Error: ${messageOf(error)}`, isError: true };
}

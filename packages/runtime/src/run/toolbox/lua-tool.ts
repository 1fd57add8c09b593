import type { Tool, ToolResult } from "@watch/engine";

const DESCRIPTION =
  "Runs a Lua script in the sandbox and gives back what it returns and prints. " +
  "The functions of the `watch` table are listed in your instructions.";

/** The one tool, as every model and MCP client gets it. */
export function createLuaTool(
  runCode: (code: string, signal: AbortSignal) => Promise<ToolResult>,
): Tool {
  return {
    name: "run_lua",
    description: DESCRIPTION,
    inputSchema: {
      type: "object",
      properties: { code: { type: "string", description: "The Lua source." } },
      required: ["code"],
      additionalProperties: false,
    },
    run: ({ code }, signal) => runCode(String(code), signal),
  };
}

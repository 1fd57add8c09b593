/** The one tool, as every engine and the MCP server present it. */
export const LUA_TOOL = {
  name: "run_lua",
  description:
    "Runs a Lua script in the sandbox and gives back what it returns and prints. " +
    "The functions of the `watch` table are listed in your instructions.",
  inputSchema: {
    type: "object" as const,
    properties: { code: { type: "string" as const, description: "The Lua source." } },
    required: ["code"],
    additionalProperties: false,
  },
};

const USAGE = 'Call run_lua with one JSON object, such as {"code": "return 1 + 1"}.';
const FENCED = /^\s*```(?:lua)?[ \t]*\r?\n(.*)\n```\s*$/s;
const IMPORT_OF_WATCH = /^\s*local watch\s*=\s*require\s*\(?["']watch["']\)?;?/;
const NAMELESS_FUNCTION = /^\s*function\s*\(\s*\).*\bend\s*$/s;

/** A script to run, or a reply that tells the model how to put its call right. */
export type LuaCall = { code: string } | { complaint: string };

export function readLuaCall(toolName: string, input: unknown): LuaCall {
  if (toolName !== LUA_TOOL.name) {
    return complain(
      `there is no tool named ${JSON.stringify(toolName)}. The only tool is run_lua, ` +
        "and the watch functions are called from inside its script.",
    );
  }

  const code = (input as { code?: unknown } | null | undefined)?.code;

  if (typeof code !== "string" || code.trim() === "") {
    return complain('the argument "code" must be a string of Lua.');
  }

  const script = (FENCED.exec(code)?.[1] ?? code).replace(IMPORT_OF_WATCH, "");

  // On its own, `function() … end` is no statement, and can only be meant as the script's body.
  return { code: NAMELESS_FUNCTION.test(script) ? `return (${script})()` : script };
}

export function complain(problem: string): { complaint: string } {
  return { complaint: `Error: ${problem} Nothing was run. ${USAGE}` };
}

import { z } from "zod";
import { isJsonObject } from "./text.js";
import type { Tool, ToolResult } from "./tool.js";

/** Runs the call, or tells the model how to put it right. */
export async function callTool(
  tools: readonly Tool[],
  call: { toolName: string; input: unknown },
  signal: AbortSignal,
): Promise<ToolResult> {
  const tool = tools.find(({ name }) => name === call.toolName);

  if (!tool || !isJsonObject(call.input)) {
    return { text: describeUnreadableCall(tools, call.toolName), isError: true };
  }

  const problems = problemsWith(call.input, tool);

  return problems.length > 0
    ? { text: refusal(problems.join(" ")), isError: true }
    : tool.run(call.input, signal);
}

/** For a call that names no tool, or whose arguments are no JSON object. */
export function describeUnreadableCall(tools: readonly Tool[], toolName: string): string {
  const tool = tools.find(({ name }) => name === toolName);
  const names = tools.map(({ name }) => name).join(", ");

  return refusal(
    tool
      ? `the arguments were not a valid JSON object. Its schema is ${JSON.stringify(tool.inputSchema)}.`
      : `there is no tool named ${JSON.stringify(toolName)}. You can call: ${names}.`,
  );
}

export function refusal(problem: string): string {
  return `Error: ${problem} Nothing was run.`;
}

/** An argument too many does no harm, and is not worth a step. */
function problemsWith(input: object, { inputSchema }: Tool): string[] {
  const issues = z.fromJSONSchema(inputSchema).safeParse(input).error?.issues ?? [];

  return issues
    .filter(({ code }) => code !== "unrecognized_keys")
    .map((issue) => {
      const argument = `the argument ${JSON.stringify(issue.path.join("."))}`;

      return issue.code === "invalid_type"
        ? `${argument} must be ${/^[aeiou]/.test(issue.expected) ? "an" : "a"} ${issue.expected}.`
        : `${argument} is wrong: ${issue.message}.`;
    });
}

import pLimit from "p-limit";

export interface ToolResult {
  /** What the model reads. */
  text: string;
  isError?: boolean;
  /** Ends the loop with this as the model's answer, and saves the request that would fetch one. */
  answer?: string;
}

export interface Tool {
  name: string;
  description: string;
  /** JSON Schema. A call that breaks it is sent back to the model, and is not run. */
  inputSchema: { type: "object"; [keyword: string]: unknown };
  /** Tells an MCP client that it need not ask before each call. */
  isReadOnly?: boolean;
  /** A failure that the model should hear of is a result. One that is thrown ends the loop. */
  run(input: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult>;
}

export interface ToolQueue {
  tools: Tool[];
  /** Resolves when every call made so far has ended. */
  idle(): Promise<void>;
}

/** Models make calls side by side, but tools share state and must take turns. */
export function oneAtATime(tools: readonly Tool[]): ToolQueue {
  const inTurn = pLimit(1);

  return {
    idle: () => inTurn(() => undefined),

    tools: tools.map((tool) => ({
      ...tool,
      run: (input, signal) =>
        inTurn(() => {
          signal.throwIfAborted();

          return tool.run(input, signal);
        }),
    })),
  };
}

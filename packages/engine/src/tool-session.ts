import { oneAtATime, type Tool, type ToolResult } from "./tool.js";

const STOPPED: ToolResult = {
  text: "Error: the run was stopped before this call gave a result.",
  isError: true,
};

/**
 * One model's use of the tools. The AI SDK and MCP both hand a thrown error to the model, so the
 * host's own failure is kept here, and stops the work.
 */
export class ToolSession {
  readonly tools: Tool[];
  /** Aborts with the assignment, or when a tool has thrown. */
  readonly signal: AbortSignal;
  /** Set once a call has ended the loop. */
  answer?: string;

  private readonly halt = new AbortController();
  private readonly hostErrors: unknown[] = [];

  constructor(tools: readonly Tool[], signal: AbortSignal) {
    this.signal = AbortSignal.any([signal, this.halt.signal]);

    // A client's cancelling of one call must not stop the run, so only this signal counts.
    this.tools = oneAtATime(tools.map((tool) => this.watched(tool))).tools.map((tool) => ({
      ...tool,
      run: (input) => tool.run(input, this.signal).catch(() => STOPPED),
    }));
  }

  stop(): void {
    this.halt.abort();
  }

  throwIfHostFailed(): void {
    if (this.hostErrors.length > 0) {
      throw this.hostErrors[0];
    }
  }

  private watched(tool: Tool): Tool {
    return {
      ...tool,
      run: async (input, signal) => {
        try {
          const result = await tool.run(input, signal);

          this.answer = result.answer ?? this.answer;

          return result;
        } catch (error) {
          this.hostErrors.push(...(signal.aborted ? [] : [error]));
          this.stop();
          throw error;
        }
      },
    };
  }
}

import type { Readable, Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { oneAtATime, type Tool } from "../tool.js";

export interface Stdio {
  stdin: Readable;
  stdout: Writable;
}

/** How long calls may go on after the input has ended, as it does at once in a shell pipe. */
const DRAIN_MS = 1500;

/**
 * Serves the tools over MCP until the client goes away or `signal` aborts. Nothing else may write to stdout
 * meanwhile.
 */
export async function serveToolsOverStdio(
  tools: readonly Tool[],
  { stdin, stdout }: Stdio = process,
  signal?: AbortSignal,
): Promise<void> {
  const [{ createToolServer }, { StdioServerTransport }] = await Promise.all([
    import("./tool-server.js"),
    import("@modelcontextprotocol/sdk/server/stdio.js"),
  ]);

  const queue = oneAtATime(tools);
  const server = createToolServer(queue.tools);

  // The SDK's transport notices neither the end of its input nor a broken pipe.
  const gone = new Promise<unknown>((resolve) => {
    stdin.once("end", resolve).once("close", resolve);
    stdout.on("error", resolve);
    signal?.addEventListener("abort", resolve, { once: true });
    server.onclose = () => resolve(undefined);
  });

  await server.connect(new StdioServerTransport(stdin, stdout));

  if (!signal?.aborted) {
    await gone;
  }

  const deadline = setTimeout(() => server.close(), DRAIN_MS);

  // The last call reaches the queue, and its answer the output, within a turn of the event loop.
  await setImmediate();
  await queue.idle();
  await setImmediate();

  clearTimeout(deadline);
  await server.close();
}

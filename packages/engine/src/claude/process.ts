import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { sleep } from "../clock.js";

/** How long `claude` gets to end the commands it runs, which are in process groups of their own. */
const GRACE_MS = 3000;
/** How long output may trail the exit. Only a child left in the background uses all of it. */
const DRAIN_MS = 1000;
const MAX_STDERR_CHARS = 64 * 1024;

export interface ClaudeProcess {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  input: string;
  signal: AbortSignal;
  onLine(line: string): void;
}

export interface Exit {
  /** Its exit code, or the name of the signal that killed it. */
  status: number | string;
  stderr: string;
}

/** Runs `claude` and leaves nothing of its process group behind. Throws if it cannot start. */
export async function runClaude(options: ClaudeProcess): Promise<Exit> {
  const { args, cwd, env, input, signal, onLine } = options;
  const child = spawn("claude", args, { cwd, env, detached: true });

  await once(child, "spawn");

  const closed = new Promise((resolve) => child.once("close", resolve));
  const kill = () => signalGroup(child, "SIGKILL");
  let graceTimer: NodeJS.Timeout | undefined;
  let stderr = "";

  function interrupt(): void {
    signalGroup(child, "SIGINT");
    graceTimer = setTimeout(kill, GRACE_MS);
  }

  // It may exit without reading its input, and the exit then says why.
  child.stdin.on("error", () => undefined).end(input);
  createInterface({ input: child.stdout }).on("line", onLine);

  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += stderr.length < MAX_STDERR_CHARS ? text : "";
  });

  process.once("exit", kill);
  signal.addEventListener("abort", interrupt);

  if (signal.aborted) {
    interrupt();
  }

  const [code, killedBy] = await once(child, "exit");

  clearTimeout(graceTimer);
  signal.removeEventListener("abort", interrupt);
  process.removeListener("exit", kill);
  kill();

  const drained = new AbortController();

  await Promise.race([closed, sleep(DRAIN_MS, drained.signal)]);
  drained.abort();
  child.stdout.destroy();
  child.stderr.destroy();

  return { status: code ?? killedBy, stderr };
}

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) {
      process.kill(-pid, signal);
    }
  } catch {
    // The group has already gone.
  }
}

import { spawn } from "node:child_process";
import { once } from "node:events";
import { CapabilityError } from "../capability-error.js";
import { reasonOf } from "../file-errors.js";

const MAX_STDERR_LENGTH = 64 * 1024;

export interface RipgrepRun {
  args: readonly string[];
  cwd: string;
  /** Secrets travel here and never in `args`, which every user of the host can see. */
  input: string;
  signal: AbortSignal;
}

export interface RipgrepEnd {
  code: number | null;
  stderr: string;
}

/** Hands over output in whole lines for as long as `onLines` answers true. */
export async function ripgrep(
  { args, cwd, input, signal }: RipgrepRun,
  onLines: (lines: string) => boolean | Promise<boolean>,
): Promise<RipgrepEnd | "stopped"> {
  const { rgPath } = await import("@vscode/ripgrep");
  const child = spawn(rgPath, ["--no-config", "--crlf", "--line-number", ...args], {
    cwd,
    // It unpacks archives with the system's gzip.
    env: { PATH: "/usr/bin:/bin" },
    signal,
  });
  const closed = once(child, "close").catch(
    (error: unknown) => new CapabilityError("failed", `ripgrep could not run: ${reasonOf(error)}.`),
  );
  let stderr = "";
  let partial = "";

  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += stderr.length < MAX_STDERR_LENGTH ? text : "";
  });

  // ripgrep may end before it has read everything. Its exit code tells why.
  child.stdin.on("error", () => {}).end(input);

  try {
    for await (const text of child.stdout.setEncoding("utf8") as AsyncIterable<string>) {
      const end = text.lastIndexOf("\n") + 1;

      if (end > 0 && !(await onLines(partial + text.slice(0, end)))) {
        return "stopped";
      }

      partial = end > 0 ? text.slice(end) : partial + text;
    }

    const ending = await closed;
    signal.throwIfAborted();

    if (ending instanceof CapabilityError) {
      throw ending;
    }

    return { code: child.exitCode, stderr };
  } finally {
    child.kill("SIGKILL");
  }
}

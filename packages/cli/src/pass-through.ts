import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { constants } from "node:os";
import type { Session } from "./session.js";

const FORWARDED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Runs a command in the project's folder, as if Watch were not in between, and gives its exit code
 * as a shell would. Under `--json`, its output goes to stderr.
 */
export function passThrough(
  [program = "", ...args]: readonly string[],
  { dir, options }: Session,
): Promise<number> {
  const child = spawn(program, args, {
    cwd: existsSync(dir) ? dir : undefined,
    stdio: ["inherit", options.json ? process.stderr : "inherit", "inherit"],
  });

  // A terminal sends Ctrl-C to the command as well.
  const forward = (signal: NodeJS.Signals): boolean =>
    (signal === "SIGINT" && process.stdin.isTTY) || child.kill(signal);

  for (const signal of FORWARDED_SIGNALS) {
    process.on(signal, forward);
  }

  return new Promise<number>((resolve) => {
    child.on("exit", (code, signal) =>
      resolve(code ?? 128 + constants.signals[signal ?? "SIGKILL"]),
    );
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      process.stderr.write(`watchd: ${program} could not be started (${code}).\n`);
      resolve(code === "ENOENT" ? 127 : 126);
    });
  }).finally(() => {
    for (const signal of FORWARDED_SIGNALS) {
      process.off(signal, forward);
    }
  });
}

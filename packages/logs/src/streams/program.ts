import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { isAbsent } from "../read/log-file.js";
import type { StreamReader } from "./stream.js";

const TIMEOUT_MS = 120_000;

/** Runs a program, passes on each line that it writes, and tells whether it succeeded. */
export async function readProgram(
  [program = "", ...args]: string[],
  { env, signal }: StreamReader,
  onLine: (line: string, channel: "stdout" | "stderr") => void,
): Promise<boolean> {
  const child = spawn(program, args, {
    env,
    signal,
    killSignal: "SIGKILL",
    stdio: ["ignore", "pipe", "pipe"],
  });

  // `spawn`'s own timer would outlive a program that cannot start.
  const timer = setTimeout(() => child.kill("SIGKILL"), TIMEOUT_MS);

  child.on("close", () => clearTimeout(timer));

  for (const channel of ["stdout", "stderr"] as const) {
    const lines = createInterface({ input: child[channel], crlfDelay: Number.POSITIVE_INFINITY });

    lines.on("line", (line) => {
      try {
        onLine(line, channel);
      } catch (error) {
        lines.removeAllListeners("line");
        child.kill("SIGKILL");
        child.emit("error", error);
      }
    });
  }

  const [code] = await once(child, "close").catch((error: unknown) => {
    throw isAbsent(error) ? new Error(`${program} is not installed, or not on PATH`) : error;
  });

  if (code === null) {
    throw new Error(`${program} did not finish within ${TIMEOUT_MS / 1000} s`);
  }

  return code === 0;
}

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";
import { promisify } from "node:util";
import { vi } from "vitest";

export function until<Result>(check: () => Result | Promise<Result>) {
  return vi.waitUntil(check, { timeout: 60_000, interval: 20 });
}

/** Runs programs in one folder, with only these variables and PATH. */
export function programsIn(cwd: string, variables: Record<string, string> = {}) {
  const env = { PATH: process.env.PATH, ...variables };
  const stops: (() => Promise<void>)[] = [];

  return {
    async run(program: string, ...args: string[]) {
      return (await promisify(execFile)(program, args, { cwd, env })).stdout.trim();
    },

    /** Leaves it running for as long as the tests do, with its output added to `log`. */
    start(log: string, program: string, ...args: string[]) {
      const output = openSync(log, "a");
      const child = spawn("setpriv", ["--pdeathsig", "TERM", program, ...args], {
        cwd,
        env,
        detached: true,
        stdio: ["ignore", output, output],
      });
      const ended = once(child, "exit");

      /** Kills it with its children, and lets it say nothing. */
      async function kill() {
        if (child.pid && child.exitCode === null && child.signalCode === null) {
          process.kill(-child.pid, "SIGKILL");
        }

        await ended;
      }

      closeSync(output);
      stops.push(kill);

      return { kill, signal: (name: NodeJS.Signals) => child.kill(name), ended };
    },

    killAll: () => Promise.all(stops.map((stop) => stop())),
  };
}

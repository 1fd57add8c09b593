import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { runProgram } from "../run-program.js";
import { MASKED } from "../secrets/mask.js";
import type { Workspace } from "../workspace.js";

const MAX_COMMAND_LENGTH = 32 * 1024;
const DEFAULT_TIMEOUT_SECONDS = 120;
const MAX_TIMEOUT_SECONDS = 3600;

function checkCommand(command: string): void {
  if (command.includes(MASKED)) {
    throw new CapabilityError(
      "denied",
      `the command holds ${MASKED}, which stands for a hidden secret. Write it without the secret.`,
    );
  }

  if (command.includes("\0")) {
    throw new CapabilityError("bad_argument", "a command cannot hold a NUL byte.");
  }
}

export function createExec({ scope, env, mask }: Workspace): Capability {
  return defineCapability({
    name: "exec",
    description: "Runs a shell command in the application's folder. Returns {code, output}.",
    effect: "act",
    args: z.object({
      command: z.string().min(1).max(MAX_COMMAND_LENGTH),
      timeout_seconds: z
        .number()
        .positive()
        .max(MAX_TIMEOUT_SECONDS)
        .default(DEFAULT_TIMEOUT_SECONDS),
    }),

    async handler({ command, timeout_seconds }, { signal }) {
      checkCommand(command);

      const result = await runProgram({
        argv: ["/bin/sh", "-c", "--", command],
        cwd: scope.root,
        env,
        timeoutMs: timeout_seconds * 1000,
        signal,
        mask,
      });

      if (result.outcome === "not_started") {
        throw new CapabilityError("failed", result.reason);
      }

      if (result.outcome === "timed_out") {
        throw new CapabilityError(
          "failed",
          `the command was killed after ${timeout_seconds} s and may have done part of its work. Its output:\n${result.output}`,
        );
      }

      return { code: result.code, output: result.output };
    },

    async preview({ command }) {
      checkCommand(command);

      return { format: "command", text: command };
    },
  });
}

import { CapabilityError } from "../capability-error.js";
import type { Surroundings } from "../options.js";
import { type ProgramOptions, runProgram } from "../run-program.js";

export interface CommandResult {
  code: number;
  output: string;
}

export type Application = Surroundings & { readRoot: string };

/** Throws `unreadable` when it gives no answer. An exit code other than 0 is an answer. */
export type Command = (signal: AbortSignal) => Promise<CommandResult>;

export type Commands = Record<string, Command>;

/** A fixed argument list, run in the application's folder. */
export function program(
  { readRoot, env, mask, limits }: Application,
  argv: readonly string[],
  overrides: Partial<ProgramOptions> = {},
): Command {
  const timeoutMs = limits.introspectTimeoutMs;

  return async (signal) => {
    const result = await runProgram({
      argv,
      cwd: readRoot,
      env,
      mask,
      timeoutMs,
      signal,
      ...overrides,
    });

    switch (result.outcome) {
      case "exited":
        return { code: result.code, output: result.output };
      case "timed_out":
        throw new CapabilityError(
          "unreadable",
          `${mask.apply(argv.join(" "))} timed out after ${timeoutMs / 1000} s. Report it; do not retry.`,
        );
      case "not_started":
        throw new CapabilityError(
          "unreadable",
          `${result.reason}. Do not retry: the owner can fix PATH or redefine it under commands.`,
        );
    }
  };
}

import { CapabilityError } from "../capability-error.js";
import type { Surroundings } from "../options.js";
import { runProgram } from "../run-program.js";
import { environmentOf, ownerOf } from "./account.js";
import { selectorsOf } from "./selectors.js";
import type { Command, CommandOptions } from "./stacks/stack.js";

const MAX_RAW_BYTES = 16 * 1024 * 1024;

/** A fixed argument list, run in the application's folder. */
export function program(
  { readRoot, env, appEnv, mask, limits }: Surroundings & { readRoot: string },
  argv: readonly string[],
  { stacks = [], env: added, asOwnerOf, isRaw }: CommandOptions = {},
): Command {
  const timeoutMs = limits.introspectTimeoutMs;

  return async (signal) => {
    const user = asOwnerOf ? ownerOf(asOwnerOf) : undefined;

    const result = await runProgram({
      argv,
      cwd: readRoot,
      env: { ...selectorsOf(stacks, appEnv), ...(user ? environmentOf(user, env) : env), ...added },
      user,
      timeoutMs,
      signal,
      ...(isRaw ? { maxOutputBytes: MAX_RAW_BYTES } : { mask }),
    });

    switch (result.outcome) {
      case "exited":
        return { code: result.code, output: result.output };
      case "timed_out":
        throw new CapabilityError(
          "unreadable",
          `${mask.apply(argv.join(" "))} timed out after ${timeoutMs / 1000} s.`,
          "Report it; do not retry.",
        );
      case "not_started":
        throw new CapabilityError(
          "unreadable",
          `${result.reason}. The owner can fix PATH or redefine it under commands.`,
          "Do not retry.",
        );
    }
  };
}

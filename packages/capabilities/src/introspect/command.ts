import { CapabilityError } from "../capability-error.js";
import type { Surroundings } from "../options.js";
import { type ProgramOptions, runProgram } from "../run-program.js";
import { environmentOf, ownerOf } from "./account.js";
import { type Stack, selectorsOf } from "./selectors.js";

export interface CommandResult {
  code: number;
  output: string;
}

export type Application = Surroundings & { readRoot: string };

/** Throws `unreadable` when it gives no answer. An exit code other than 0 is an answer. */
export type Command = (signal: AbortSignal) => Promise<CommandResult>;

export type Commands = Record<string, Command>;

interface CommandOptions extends Pick<ProgramOptions, "maxOutputBytes" | "mask"> {
  /** Whose selectors it gets. */
  stacks?: readonly Stack[];
  /** Further variables. */
  env?: Readonly<Record<string, string>>;
  /** Root runs it as this folder's owner, so that it leaves no file there that the owner cannot write. */
  asOwnerOf?: string;
}

/** One of the application's own commands, which runs the application's code. */
export function appProgram(
  app: Application,
  stack: Stack,
  argv: readonly string[],
  env?: CommandOptions["env"],
): Command {
  return program(app, argv, { stacks: [stack], asOwnerOf: app.readRoot, env });
}

/** A fixed argument list, run in the application's folder. */
export function program(
  { readRoot, env, appEnv, mask, limits }: Application,
  argv: readonly string[],
  { stacks = [], env: added, asOwnerOf, ...overrides }: CommandOptions = {},
): Command {
  const timeoutMs = limits.introspectTimeoutMs;

  return async (signal) => {
    const user = asOwnerOf ? ownerOf(asOwnerOf) : undefined;

    const result = await runProgram({
      argv,
      cwd: readRoot,
      env: { ...selectorsOf(stacks, appEnv), ...(user ? environmentOf(user, env) : env), ...added },
      user,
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

import { CommanderError } from "commander";

/** A failure of the command line's own, with the runtime's codes: `usage` exits 2, `refused` 1. */
export class CommandError extends Error {
  override readonly name = "CommandError";

  constructor(
    readonly code: "usage" | "refused",
    message: string,
  ) {
    super(message);
  }
}

export interface Failure {
  code: string;
  message: string;
  exitCode: 1 | 2;
  /** Only for a fault in Watch itself. */
  stack?: string;
}

/** Told apart by name, since importing their classes would load the runtime. */
const EXPLAINED_ERRORS = ["CommandError", "WatchError", "StoreError"];
const CALLERS_CODES = ["usage", "settings"];

export function describeFailure(thrown: unknown): Failure {
  if (thrown instanceof CommanderError) {
    const message =
      thrown.code === "commander.help"
        ? "There is no such command. `watchd --help` lists them."
        : thrown.message.replace(/^error: /, "");

    return { code: "usage", message, exitCode: 2 };
  }

  const error: NodeJS.ErrnoException = thrown instanceof Error ? thrown : new Error(String(thrown));
  const { name, code, message, stack } = error;

  // The system's own errors, such as a full disk, say enough without a stack.
  if (code && (EXPLAINED_ERRORS.includes(name) || error.syscall)) {
    return { code, message, exitCode: CALLERS_CODES.includes(code) ? 2 : 1 };
  }

  return { code: "internal", message, exitCode: 1, stack };
}

import { getSystemErrorMap } from "node:util";
import type { CallContext } from "./capability.js";
import { CapabilityError } from "./capability-error.js";

const ABSENT_CODES = new Set(["ENOENT", "ENOTDIR", "ENAMETOOLONG"]);

export function isAbsent(error: unknown): boolean {
  return ABSENT_CODES.has((error as NodeJS.ErrnoException).code ?? "");
}

/** A system error in plain words, without the absolute path that Node puts in its message. */
export function reasonOf(error: unknown): string {
  const { errno = 0, syscall, message } = error as NodeJS.ErrnoException;

  return (syscall && getSystemErrorMap().get(errno)?.[1]) || message;
}

/** Tells a wrong guess (`not_found`) from a source that exists and failed (`unreadable`). */
export function toReadError(error: unknown, path: string): CapabilityError {
  if (error instanceof CapabilityError) {
    return error;
  }

  return isAbsent(error)
    ? new CapabilityError("not_found", `${path} does not exist. Find paths with glob or list_dir.`)
    : new CapabilityError("unreadable", `${path} could not be read: ${reasonOf(error)}.`);
}

/** Runs a read of `source` and reports the look. Wrong guesses and refusals are not looks. */
export async function lookAt<Result>(
  source: string,
  { signal, onLook }: CallContext,
  read: () => Promise<Result>,
): Promise<Result> {
  try {
    const result = await read();
    onLook({ source });

    return result;
  } catch (cause) {
    signal.throwIfAborted();

    const error = toReadError(cause, source);

    if (error.code === "unreadable") {
      onLook({ source, failure: error.reason });
    }

    throw error;
  }
}

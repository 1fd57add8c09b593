import type { ErrorCode } from "../sandbox.js";
import { formatMb, type Limits } from "./limits.js";

/** Ends a script. Thrown inside the VM, it passes through every `pcall`. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function outOfTime({ cpuMs }: Limits): Failure {
  return new Failure(
    "timeout",
    `The script ran for more than ${cpuMs} ms. Look for an endless loop or a slow pattern, or do less in one script.`,
  );
}

export function outOfMemory({ memoryBytes }: Limits): Failure {
  return new Failure(
    "memory",
    `The script needed more than ${formatMb(memoryBytes)} of memory. Work on one part at a time and keep only what you need.`,
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

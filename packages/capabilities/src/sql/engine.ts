import { CapabilityError } from "../capability-error.js";

export type Engine = "postgres" | "mysql" | "sqlite";

export type Parameter = string | number | boolean | null;

export interface QueryRequest {
  /** For SQLite, an absolute path. */
  url: string;
  allowPrivileged: boolean;
  statement: string;
  params: Parameter[];
  /** Enforced by the server, so that a statement does not outlive the wait for it. */
  timeoutMs: number;
  /** Reading stops as soon as there is more than either. */
  maxRows: number;
  maxBytes: number;
  signal: AbortSignal;
}

export interface Table {
  columns: string[];
  rows: unknown[][];
  /** Whether reading stopped at a limit. */
  isUnfinished: boolean;
}

/**
 * Uses a connection of its own and drops it, so that nothing a statement sets can last.
 * Throws a `CapabilityError` when the database worked, and anything else when it did not.
 */
export type RunQuery = (request: QueryRequest) => Promise<Table>;

export function badStatement(reason: string): CapabilityError {
  return new CapabilityError("bad_argument", `${reason}. Correct the statement or its params.`);
}

export function privilegedAccount(privilege: string): CapabilityError {
  return new CapabilityError(
    "denied",
    `this database's account can read server files or run programs (${privilege}). The owner has to give a read-only account, or set allow_privileged.`,
    "Do not retry.",
  );
}

export function describeBinary(byteLength: number): string {
  return `[binary, ${byteLength} bytes]`;
}

/** A number where that loses no digit, else the text. */
export function toExactNumber(text: string): number | string {
  const digits = text.includes(".") ? text.replace(/\.?0*$/, "") : text;
  const value = Number(text);

  return String(value) === digits && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : text;
}

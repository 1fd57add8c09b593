import type { Dialect } from "kysely";
import type { Store } from "../store.js";

export type Value = string | number | null;

export interface Outcome {
  rows: Record<string, unknown>[];
  changes: number;
}

export type Execute = (sql: string, parameters: Value[]) => Promise<Outcome>;

/** All that differs between databases, apart from a few column types. */
export interface Backend {
  kind: Store["kind"];
  /** Names the store in messages. It holds no password. */
  label: string;
  dialect: Omit<Dialect, "createDriver">;
  /** Sees committed data only, and never waits for this process's own transaction. */
  read: Execute;
  /** Holds the write lock that all processes share. Callers take turns: see `Turns`. */
  transact<Result>(work: (execute: Execute) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** How long to wait for a lock, or for an answer, before the store counts as unavailable. */
export const PATIENCE_MS = 15_000;

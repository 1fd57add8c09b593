import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import { StoreError } from "../store-error.js";
import { type Outcome, PATIENCE_MS, type Value } from "./backend.js";

const MAX_CACHED_STATEMENTS = 200;
export const MAX_RETRY_DELAY_MS = 10;

/** SQLite's primary result codes. */
const BUSY = 5;
const PASSING = new Set([BUSY, 6, 7, 10, 13]);
const DAMAGED = new Set([11, 26]);
const FORBIDDEN = new Set([3, 8, 14]);

function resultCode(error: unknown): number {
  return ((error as { rawCode?: number }).rawCode ?? 0) & 0xff;
}

function explain(cause: unknown, path: string): unknown {
  const code = resultCode(cause);
  const { message } = cause as Error;

  if (PASSING.has(code)) {
    return new StoreError("unavailable", `The store ${path} is unavailable: ${message}.`, {
      cause,
    });
  }

  if (DAMAGED.has(code)) {
    return new StoreError(
      "unusable",
      `The store ${path} is damaged: ${message}. Restore a backup, or move it away to start anew.`,
      { cause },
    );
  }

  if (FORBIDDEN.has(code)) {
    return new StoreError("unusable", `The store ${path} cannot be used: ${message}.`, { cause });
  }

  return cause;
}

export class SqliteConnection {
  readonly #database: Database.Database;
  /** libsql frees a statement only when it is collected, so reusing them keeps memory flat. */
  readonly #statements = new Map<string, Database.Statement>();

  constructor(private readonly path: string) {
    this.#database = new Database(path);
  }

  /**
   * Repeats `attempt` while another connection holds a lock. SQLite's own `busy_timeout` sleeps
   * on the event loop, where it would wait in vain for a holder in the same process.
   */
  async whenUnlocked<Result>(attempt: () => Result): Promise<Result> {
    const deadline = performance.now() + PATIENCE_MS;

    while (true) {
      try {
        return attempt();
      } catch (error) {
        if (resultCode(error) !== BUSY || performance.now() > deadline) {
          throw explain(error, this.path);
        }
      }

      await sleep(Math.random() * MAX_RETRY_DELAY_MS);
    }
  }

  exec(sql: string): void {
    this.#database.exec(sql);
  }

  /** Take the lock first, with `exec`: libsql leaves a statement that met a lock running. */
  query(sql: string, parameters: Value[]): Outcome {
    try {
      const statement = this.#prepare(sql);

      return statement.reader
        ? { rows: statement.all(parameters) as Outcome["rows"], changes: 0 }
        : { rows: [], changes: statement.run(parameters).changes };
    } catch (error) {
      throw explain(error, this.path);
    }
  }

  /** Some failures, such as a full disk, have rolled back already. */
  rollBackIfOpen(): void {
    if (this.#database.inTransaction) {
      this.exec("rollback");
    }
  }

  close(): void {
    this.#statements.clear();
    this.#database.close();
  }

  #prepare(sql: string): Database.Statement {
    if (this.#statements.size > MAX_CACHED_STATEMENTS) {
      this.#statements.clear();
    }

    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);

    return statement;
  }
}

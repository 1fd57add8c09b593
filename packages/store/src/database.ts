import type { Backend, Execute } from "./backends/backend.js";
import { createQueryBuilder } from "./query-builder.js";
import type { Db } from "./schema.js";
import { StoreError } from "./store-error.js";
import { Turns } from "./turns.js";

/** What a table's queries run on: the whole database, or one transaction. */
export interface Session {
  /** For reading only. */
  readonly db: Db;
  /** Makes all of `change` or none, with no other change in between. */
  write<Result>(change: (db: Db) => Promise<Result>): Promise<Result>;
}

/** A failed step fails the whole transaction, even if it is caught: both databases then agree. */
class Transaction implements Session {
  readonly db: Db;
  readonly #turns: Turns;
  #failure: unknown;
  #hasEnded = false;

  constructor(backend: Backend, execute: Execute) {
    this.#turns = new Turns(backend.label);
    this.db = createQueryBuilder(backend, (...query) => this.#step(() => execute(...query)));
  }

  write<Result>(change: (db: Db) => Promise<Result>): Promise<Result> {
    return this.#turns.take(() => this.#step(() => change(this.db)));
  }

  async run<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      const result = await work(this);

      // Waits for writes that `work` left running, and fails if any step has.
      return await this.write(async () => result);
    } finally {
      this.#hasEnded = true;
    }
  }

  async #step<Result>(step: () => Promise<Result>): Promise<Result> {
    if (this.#hasEnded) {
      throw new Error("The tables of a transaction were used after it had ended.");
    }

    if (this.#failure) {
      throw this.#failure;
    }

    try {
      return await step();
    } catch (error) {
      this.#failure ??= error;

      throw error;
    }
  }
}

export class Database implements Session {
  readonly db: Db;
  readonly #turns: Turns;
  readonly #inFlight = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(readonly backend: Backend) {
    this.#turns = new Turns(backend.label);
    this.db = createQueryBuilder(backend, (...query) => this.#use(() => backend.read(...query)));
  }

  write<Result>(change: (db: Db) => Promise<Result>): Promise<Result> {
    return this.transaction(({ db }) => change(db));
  }

  transaction<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    const run = (execute: Execute) => new Transaction(this.backend, execute).run(work);

    return this.#use(() => this.#turns.take(() => this.backend.transact(run)));
  }

  /** Lets what has begun end first. */
  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#inFlight).then(() => this.backend.close());

    return this.#closing;
  }

  async #use<Result>(operation: () => Promise<Result>): Promise<Result> {
    if (this.#closing) {
      throw new StoreError("unusable", `The store ${this.backend.label} is closed.`);
    }

    const running = operation();
    this.#inFlight.add(running);

    try {
      return await running;
    } finally {
      this.#inFlight.delete(running);
    }
  }
}

import PQueue from "p-queue";
import { PATIENCE_MS } from "./backends/backend.js";
import { StoreError } from "./store-error.js";

/** Runs tasks one at a time, in order. A queue that stops moving fails instead of hanging. */
export class Turns {
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #waiters = new Set<AbortController>();
  #stallTimer: NodeJS.Timeout | undefined;

  constructor(private readonly label: string) {
    this.#queue.on("completed", () => this.#stallTimer?.refresh());
  }

  take<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.#queue.pending === 0) {
      return this.#queue.add(task);
    }

    const waiter = new AbortController();

    const start = (): Promise<Result> => {
      this.#stopWaiting(waiter);

      return task();
    };

    this.#waiters.add(waiter);
    this.#stallTimer ??= setTimeout(() => this.#failWaiters(), PATIENCE_MS);

    return this.#queue.add(start, { signal: waiter.signal });
  }

  #stopWaiting(waiter: AbortController): void {
    this.#waiters.delete(waiter);

    if (this.#waiters.size === 0) {
      clearTimeout(this.#stallTimer);
      this.#stallTimer = undefined;
    }
  }

  #failWaiters(): void {
    const message = `The store ${this.label} is unavailable: an earlier transaction has not ended.`;

    for (const waiter of this.#waiters) {
      this.#stopWaiting(waiter);
      waiter.abort(new StoreError("unavailable", message));
    }
  }
}

import { PATIENCE_MS } from "./backends/backend.js";
import { StoreError } from "./store-error.js";

interface Waiter {
  start(): void;
  reject(error: Error): void;
}

/** Runs tasks one at a time, in order. A queue that stops moving fails instead of hanging. */
export class Turns {
  readonly #waiters: Waiter[] = [];
  #isTaken = false;
  #stallTimer: NodeJS.Timeout | undefined;

  constructor(private readonly label: string) {}

  async take<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.#isTaken) {
      await this.#wait();
    }

    this.#isTaken = true;

    try {
      const result = await task();
      this.#stallTimer?.refresh();

      return result;
    } finally {
      this.#passOn();
    }
  }

  #wait(): Promise<void> {
    this.#stallTimer ??= setTimeout(() => this.#failWaiters(), PATIENCE_MS);

    return new Promise((start, reject) => this.#waiters.push({ start, reject }));
  }

  #passOn(): void {
    const next = this.#waiters.shift();

    if (this.#waiters.length === 0) {
      clearTimeout(this.#stallTimer);
      this.#stallTimer = undefined;
    }

    this.#isTaken = next !== undefined;
    next?.start();
  }

  #failWaiters(): void {
    const message = `The store ${this.label} is unavailable: an earlier transaction has not ended.`;

    this.#stallTimer = undefined;

    for (const waiter of this.#waiters.splice(0)) {
      waiter.reject(new StoreError("unavailable", message));
    }
  }
}

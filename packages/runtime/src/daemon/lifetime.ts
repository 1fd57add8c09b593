import type { StartOptions } from "../contracts/queue.js";
import { WatchError } from "../contracts/watch-error.js";
import type { OpenRuntime } from "../run/open-runtime.js";
import { SECOND_MS } from "../util/clock.js";
import { Scheduler } from "./scheduler.js";
import { announceStoreFailure } from "./store-outage.js";

const DEFAULT_GRACE_MS = 30 * SECOND_MS;

/** Knows what a watch is busy with, so that closing can wait for it. */
export class Lifetime {
  readonly #work = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();
  #closed: Promise<void> | undefined;

  constructor(
    private readonly runtime: OpenRuntime,
    private readonly isUnattended = false,
  ) {}

  during<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.isUnattended ? this.unattended(work) : this.#track(work);
  }

  /** For work whose failure nobody may see: the channels hear if the store is its cause. */
  unattended<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#track(async () => {
      try {
        return await work();
      } catch (error) {
        return announceStoreFailure(this.runtime, error);
      }
    });
  }

  async #track<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#closed) {
      throw new WatchError("usage", "This watch is closed.");
    }

    const result = work();

    this.#work.add(result);

    try {
      return await result;
    } finally {
      this.#work.delete(result);
    }
  }

  async startScheduler(options: StartOptions = {}): Promise<{ stopped: Promise<void> }> {
    const scheduler = new Scheduler(this.runtime, options);
    const opened = this.unattended(() => scheduler.open());

    const stopped = this.#track(async () => {
      await opened;
      await scheduler.run(this.#closing.signal);
    });

    // A refusal reaches the caller through `opened`.
    stopped.catch(() => undefined);
    await opened;

    return { stopped };
  }

  /** A later call can shorten the grace, as a second Ctrl-C does. */
  async close(graceMs = DEFAULT_GRACE_MS): Promise<void> {
    const deadline = setTimeout(() => this.runtime.interrupt(), graceMs);

    this.#closing.abort();
    this.#closed ??= this.#finish();

    await this.#closed.finally(() => clearTimeout(deadline));
  }

  async #finish(): Promise<void> {
    await Promise.allSettled(this.#work);
    this.runtime.interrupt();
    await this.runtime.dispose();
  }
}

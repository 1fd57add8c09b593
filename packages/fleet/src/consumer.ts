import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { QueueOptions } from "@watch/runtime";
import { runTaskList, type TaskList, type WorkerEvents } from "graphile-worker";
import type pg from "pg";
import { graphileOptions, ignore } from "./connection.js";
import { agentOf, keyOf, taskOf } from "./job.js";

/** New jobs are announced by NOTIFY. Polling only finds those whose announcement was missed. */
const POLL_MS = 5_000;
const RECONNECT_MS = 1_000;

/** A refused job is left in the queue for this long, for a host that can run it. */
const PASS_OVER_MS = 30_000;

/** After any of these, graphile-worker's pool may never take a job again, or only late. */
const TROUBLES = ["worker:getJob:error", "pool:listen:error", "pool:fatalError", "pool:release"];

/** Takes this host's jobs until it is closed, with a new worker pool after each loss of Postgres. */
export class Consumer {
  readonly #closing = new AbortController();
  readonly #passOverUntil = new Map<string, number>();
  readonly #taken = new Set<Promise<boolean>>();
  readonly #consuming: Promise<void>;
  #shutdown: Promise<void> | undefined;

  constructor(
    private readonly pool: pg.Pool,
    private readonly options: QueueOptions,
  ) {
    this.#consuming = this.#consume();
  }

  /** Resolves when the jobs that it took have ended. `released` may wait for Postgres for ever. */
  async close(): Promise<{ released: Promise<void> | undefined }> {
    this.#closing.abort();
    await this.#consuming;
    await Promise.all(this.#taken);

    return { released: this.#shutdown };
  }

  async #consume(): Promise<void> {
    const { signal } = this.#closing;

    while (!signal.aborted) {
      await this.#consumeUntilTrouble();

      do {
        await sleep(RECONNECT_MS, undefined, { signal }).catch(ignore);
      } while (!signal.aborted && !(await this.#isReachable()));
    }
  }

  #isReachable(): Promise<boolean> {
    return this.pool.query("select").then(
      () => true,
      () => false,
    );
  }

  async #consumeUntilTrouble(): Promise<void> {
    const events = new EventEmitter().setMaxListeners(0);
    const trouble = new AbortController();

    for (const name of TROUBLES) {
      events.on(name, () => trouble.abort());
    }

    const workers = runTaskList(
      {
        ...graphileOptions(this.pool),
        events: events as WorkerEvents,
        concurrency: this.options.concurrency,
        pollInterval: POLL_MS,
        noHandleSignals: true,
        forbiddenFlags: () => this.#passedOver(),
        // Unless they are batched, failures to mark a job done are unhandled rejections.
        preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
      },
      this.#tasks(),
      this.pool,
    );

    workers.promise.catch(ignore);

    const ended = AbortSignal.any([trouble.signal, this.#closing.signal]);

    if (!ended.aborted) {
      await once(ended, "abort");
    }

    // Not awaited: its runs go on under the runtime, while the next pool takes new jobs.
    this.#shutdown = Promise.resolve(workers.gracefulShutdown()).catch(ignore);
  }

  #tasks(): TaskList {
    return Object.fromEntries(
      this.options.hosts.map((host) => [
        taskOf(host),
        (payload: unknown) => this.#take(host, agentOf(payload)),
      ]),
    );
  }

  async #take(host: string, agent: string): Promise<void> {
    if (this.#closing.signal.aborted) {
      return;
    }

    const taken = this.options.take(agent);

    this.#taken.add(taken);

    if (!(await taken.finally(() => this.#taken.delete(taken)))) {
      this.#passOverUntil.set(keyOf(host, agent), performance.now() + PASS_OVER_MS);
    }
  }

  #passedOver(): string[] {
    for (const [key, until] of this.#passOverUntil) {
      if (until <= performance.now()) {
        this.#passOverUntil.delete(key);
      }
    }

    // Postgres has no NUL in text, and one such key would fail every fetch.
    return [...this.#passOverUntil.keys()].filter((key) => !key.includes("\0"));
  }
}

import { LuaWorker } from "./lua-worker.js";

const IDLE_MS = 30_000;

/** Starts workers on demand, up to a bound, and lets go of those that stay idle. */
export class Pool {
  readonly #workers = new Set<LuaWorker>();
  readonly #idle = new Map<LuaWorker, NodeJS.Timeout>();
  /** First come, first served. */
  readonly #waiting = new Set<() => void>();

  constructor(
    private readonly workerUrl: URL,
    private readonly maxWorkers: number,
  ) {}

  /** Gives undefined if `signal` aborts first. */
  async acquire(signal: AbortSignal): Promise<LuaWorker | undefined> {
    if (signal.aborted) {
      return undefined;
    }

    return new Promise((resolve, reject) => {
      const leave = () => {
        this.#waiting.delete(serve);
        resolve(undefined);
      };

      const serve = () => {
        this.#waiting.delete(serve);
        signal.removeEventListener("abort", leave);

        try {
          resolve(this.#takeIdle() ?? this.#spawn());
        } catch (error) {
          reject(error);
        }
      };

      signal.addEventListener("abort", leave);
      this.#waiting.add(serve);
      this.#serveWaiting();
    });
  }

  /** A dead worker frees its place only when its thread has ended. */
  release(worker: LuaWorker): void {
    if (!worker.alive) {
      return;
    }

    const retire = () => {
      this.#leaveIdle(worker);
      void worker.kill();
    };

    this.#idle.set(worker, setTimeout(retire, IDLE_MS).unref());
    this.#serveWaiting();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#workers].map((worker) => worker.kill()));
  }

  #serveWaiting(): void {
    for (const serve of this.#waiting) {
      if (this.#idle.size === 0 && this.#workers.size + 1 > this.maxWorkers) {
        return;
      }

      serve();
    }
  }

  /** The latest is the warmest, and taking it lets the others retire. */
  #takeIdle(): LuaWorker | undefined {
    const worker = [...this.#idle.keys()].at(-1);

    if (worker) {
      this.#leaveIdle(worker);
    }

    return worker;
  }

  #leaveIdle(worker: LuaWorker): void {
    clearTimeout(this.#idle.get(worker));
    this.#idle.delete(worker);
  }

  #spawn(): LuaWorker {
    const worker = new LuaWorker(this.workerUrl, () => {
      this.#workers.delete(worker);
      this.#leaveIdle(worker);
      this.#serveWaiting();
    });

    this.#workers.add(worker);

    return worker;
  }
}

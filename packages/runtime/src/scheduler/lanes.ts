import type { Runtime } from "../runtime.js";
import type { Slot } from "./agenda.js";

/** Runs slots side by side, up to `max_concurrent_runs`, and never two of one agent. */
export class Lanes {
  #waiting: Slot[] = [];
  readonly #running = new Map<string, Promise<void>>();

  /** `work` must not reject. */
  constructor(
    private readonly runtime: Runtime,
    private readonly work: (slot: Slot) => Promise<void>,
  ) {}

  isRunning(agent: string): boolean {
    return this.#running.has(agent);
  }

  /** Replaces whatever still waits for a lane. */
  offer(slots: readonly Slot[]): void {
    this.#waiting = slots.filter(({ agent }) => !this.isRunning(agent.name));
    this.#fill();
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) {
      await Promise.all(this.#running.values());
    }
  }

  #fill(): void {
    const freeLanes = this.runtime.project().settings.maxConcurrentRuns - this.#running.size;

    for (const slot of this.#waiting.splice(0, Math.max(0, freeLanes))) {
      const { name } = slot.agent;

      const done = this.work(slot).finally(() => {
        this.#running.delete(name);
        this.#fill();
      });

      this.#running.set(name, done);
    }
  }
}

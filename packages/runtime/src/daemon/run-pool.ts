import PQueue from "p-queue";
import type { Slot } from "../agenda/agenda.js";
import type { ProjectContext } from "../project/follow-project.js";

/**
 * Runs slots side by side, up to `max_concurrent_runs`, and never two of one agent.
 * A critical agent takes no place, since others may all be waiting for a model.
 */
export class RunPool {
  readonly #queue = new PQueue();
  readonly #criticalQueue = new PQueue();
  readonly #running = new Set<string>();
  #offered: readonly Slot[] = [];

  /** `work` must not reject. */
  constructor(
    private readonly context: ProjectContext,
    private readonly work: (slot: Slot) => Promise<void>,
  ) {}

  isRunning(agent: string): boolean {
    return this.#running.has(agent);
  }

  /** Replaces whatever of the last offer still waits. */
  offer(slots: readonly Slot[]): void {
    this.#offered = slots;

    for (const slot of slots.filter(({ agent }) => !this.isRunning(agent.name))) {
      void this.run(slot, () => this.#offered === slots);
    }
  }

  /** Waits for the slot's turn, then for its run. */
  run(slot: Slot, isStillWanted = (): boolean => true): Promise<void> {
    const { name, critical } = slot.agent;

    this.#queue.concurrency = this.context.project().settings.maxConcurrentRuns;

    return (critical ? this.#criticalQueue : this.#queue).add(async () => {
      if (isStillWanted() && !this.isRunning(name)) {
        this.#running.add(name);
        await this.work(slot).finally(() => this.#running.delete(name));
      }
    });
  }

  async idle(): Promise<void> {
    await Promise.all([this.#queue.onIdle(), this.#criticalQueue.onIdle()]);
  }
}

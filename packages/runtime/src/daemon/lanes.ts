import type { Slot } from "../agenda/agenda.js";
import type { ProjectContext } from "../project/follow-project.js";

/** Runs slots side by side, up to `max_concurrent_runs`, and never two of one agent. */
export class Lanes {
  #waiting: Slot[] = [];
  readonly #running = new Map<string, Promise<void>>();

  /** `work` must not reject. */
  constructor(
    private readonly context: ProjectContext,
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

  /** For a slot that came as a job. Waits for a free lane, then for the run. */
  async run(slot: Slot): Promise<void> {
    while (this.#freeLanes() <= 0) {
      await Promise.race(this.#running.values());
    }

    await this.#start(slot);
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) {
      await Promise.all(this.#running.values());
    }
  }

  #freeLanes(): number {
    return this.context.project().settings.maxConcurrentRuns - this.#running.size;
  }

  #fill(): void {
    while (this.#freeLanes() > 0 && this.#waiting.length > 0) {
      this.#start(this.#waiting.shift() as Slot);
    }
  }

  #start(slot: Slot): Promise<void> | undefined {
    const { name } = slot.agent;

    if (this.isRunning(name)) {
      return undefined;
    }

    const done = this.work(slot).finally(() => {
      this.#running.delete(name);
      this.#fill();
    });

    this.#running.set(name, done);

    return done;
  }
}

import { type Slot, settleAgenda } from "../agenda/agenda.js";
import { readPauses } from "../agenda/pauses.js";
import { admit } from "../budget/admission.js";
import type { Queue } from "../contracts/queue.js";
import type { Project } from "../project/project.js";
import type { Runtime } from "../run/runtime.js";
import { MINUTE_MS, SECOND_MS } from "../util/clock.js";
import { takeJob } from "./fleet/jobs.js";
import { offerSlots } from "./fleet/join.js";
import { RunPool } from "./run-pool.js";
import { runSlot, runsHere } from "./run-slot.js";

/** A rating or a finished run can free a refused agent at any time. */
const RECONSIDER_AFTER_MS = 5 * SECOND_MS;

/** Other processes change the agenda too, though seldom. */
const REREAD_AFTER_MS = MINUTE_MS;

interface Reading {
  project: Project;
  agenda: Slot[];
  at: number;
  /** Nothing can be due before this. */
  holdsUntil: number;
}

/** Starts what is due. It reads the agenda only when that may have changed, so waiting is cheap. */
export class Launcher {
  readonly #pool: RunPool;
  readonly #interruption = new AbortController();
  #reading: Reading | undefined;
  #failure: unknown;
  #isDraining = false;

  constructor(
    private readonly runtime: Runtime,
    onRunEnded: () => void,
  ) {
    this.#pool = new RunPool(runtime, async (slot) => {
      if (this.#isDraining) {
        return;
      }

      await runSlot(runtime, slot, this.#interruption.signal).catch((error) => {
        this.#failure = error;
      });

      this.#reading = undefined;
      onRunEnded();
    });
  }

  /** Starts this host's slots. With a queue, the others go there. */
  async launchDue(queue?: Queue): Promise<void> {
    if (!(await this.#isReadingCurrent())) {
      await this.#readAndLaunch(queue);
    }
  }

  /** Runs a job from the queue. Gives false if this host refuses it. */
  take(agent: string): Promise<boolean> {
    return takeJob(this.runtime, agent, (slot) => this.#pool.run(slot)).catch((error) => {
      this.#failure = error;

      return true;
    });
  }

  /** Throws if a run could not be recorded since the last call: that is no healthy tick. */
  throwIfFailed(): void {
    const failure = this.#failure;

    this.#failure = undefined;

    if (failure) {
      throw failure;
    }
  }

  /** Starts nothing more, and waits for what runs: after `graceMs`, by interrupting it. */
  async drain(graceMs?: number): Promise<void> {
    const deadline =
      graceMs === undefined ? undefined : setTimeout(() => this.#interruption.abort(), graceMs);

    this.#isDraining = true;
    this.#pool.offer([]);
    await this.#pool.idle();
    clearTimeout(deadline);
  }

  async #isReadingCurrent(): Promise<boolean> {
    const { store, clock, project } = this.runtime;
    const isPaused = await readPauses(store);
    const reading = this.#reading;
    const now = clock.now();

    return (
      reading?.project === project() &&
      now >= reading.at &&
      now < reading.holdsUntil &&
      reading.agenda.every((slot) => slot.isPaused === isPaused(slot.agent.name))
    );
  }

  async #readAndLaunch(queue: Queue | undefined): Promise<void> {
    const { runtime } = this;
    const project = runtime.project();
    const agenda = await settleAgenda(runtime, { wholeFleet: queue !== undefined });
    const at = runtime.clock.now();

    const isOurs = (slot: Slot): boolean =>
      queue ? slot.host === runtime.host : runsHere(slot, runtime);

    const active = agenda.filter(({ isPaused }) => !isPaused);
    const ours = active.filter((slot) => isOurs(slot) && !this.#pool.isRunning(slot.agent.name));
    const theirs = active.filter((slot) => !isOurs(slot));

    // Without a queue, the others' slots still matter: their host may fall silent.
    const holdsUntil = (queue ? ours : [...ours, ...theirs]).reduce(
      (earliest, { dueAt }) => Math.min(earliest, dueAt > at ? dueAt : at + RECONSIDER_AFTER_MS),
      at + REREAD_AFTER_MS,
    );

    const admitted = await admit(
      runtime,
      ours.filter(({ dueAt }) => dueAt <= at),
    );

    const reading = { project, agenda, at, holdsUntil };

    this.#reading = reading;
    this.#pool.offer(admitted);

    if (queue) {
      // Should offering fail, the next tick tries again.
      reading.holdsUntil = at;
      reading.holdsUntil = Math.min(holdsUntil, await offerSlots(runtime, queue, theirs));
    }
  }
}

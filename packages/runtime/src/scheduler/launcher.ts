import { MINUTE_MS, SECOND_MS } from "../clock.js";
import type { Project } from "../project/project.js";
import type { Runtime } from "../runtime.js";
import { admit } from "./admission.js";
import { type Slot, settleAgenda } from "./agenda.js";
import { Lanes } from "./lanes.js";
import { readPauses } from "./pauses.js";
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
  readonly #lanes: Lanes;
  readonly #interruption = new AbortController();
  #reading: Reading | undefined;
  #failure: unknown;

  constructor(
    private readonly runtime: Runtime,
    onRunEnded: () => void,
  ) {
    this.#lanes = new Lanes(runtime, async (slot) => {
      await runSlot(runtime, slot, this.#interruption.signal).catch((error) => {
        this.#failure = error;
      });

      this.#reading = undefined;
      onRunEnded();
    });
  }

  /** Throws if a run could not be recorded since the last call: that is no healthy tick. */
  async launchDue(): Promise<void> {
    const failure = this.#failure;

    this.#failure = undefined;

    if (!(await this.#isReadingCurrent())) {
      await this.#readAndOffer();
    }

    if (failure) {
      throw failure;
    }
  }

  /** Starts nothing more, and waits for what runs: after `graceMs`, by interrupting it. */
  async drain(graceMs?: number): Promise<void> {
    const deadline =
      graceMs === undefined ? undefined : setTimeout(() => this.#interruption.abort(), graceMs);

    this.#lanes.offer([]);
    await this.#lanes.idle();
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

  async #readAndOffer(): Promise<void> {
    const { runtime } = this;
    const project = runtime.project();
    const agenda = await settleAgenda(runtime);
    const at = runtime.clock.now();

    const ours = agenda.filter(
      ({ agent, isPaused }) =>
        !isPaused && runsHere(agent, runtime) && !this.#lanes.isRunning(agent.name),
    );

    const holdsUntil = ours.reduce(
      (earliest, { dueAt }) => Math.min(earliest, dueAt > at ? dueAt : at + RECONSIDER_AFTER_MS),
      at + REREAD_AFTER_MS,
    );

    const admitted = await admit(
      runtime,
      ours.filter(({ dueAt }) => dueAt <= at),
    );

    this.#reading = { project, agenda, at, holdsUntil };
    this.#lanes.offer(admitted);
  }
}

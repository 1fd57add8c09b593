import { isAskedToStop, noteTick, takeSchedulerLease } from "../agenda/scheduler-lease.js";
import { Listeners } from "../chat/listen.js";
import type { Queue, StartOptions } from "../contracts/queue.js";
import { drainOutbox } from "../messages/drain.js";
import { tryChore } from "../messages/try-chore.js";
import { repairMemories } from "../records/memory/memory.js";
import type { Runtime } from "../run/runtime.js";
import { excuseLapsedLeases, type Lease } from "../state/lease.js";
import { isStoreOutage } from "../state/persist.js";
import { SECOND_MS } from "../util/clock.js";
import { joinFleet } from "./fleet/join.js";

import { pingHeartbeat } from "./heartbeat.js";
import { Launcher } from "./launcher.js";
import { StoreOutage } from "./store-outage.js";
import { Background, SLOW_CHORES, tidy } from "./upkeep.js";

const TICK_MS = SECOND_MS;
const STOP_GRACE_MS = 30 * SECOND_MS;

/** In ticks. With many agents, looking at every file is most of what an idle scheduler does. */
const EVERY = { upkeep: 5, presence: 10, heartbeat: 60, agentsPerReload: 200 };

/** The loop of `watchd up`, and of a worker, which leaves out scheduling and listening. */
export class Scheduler {
  readonly #stop = new AbortController();
  readonly #launcher: Launcher;
  readonly #background: Background;
  readonly #listeners: Listeners;
  readonly #outage: StoreOutage;
  #problems = new Set<string>();
  /** A worker holds none: any number may share a folder. */
  #lease: Lease | undefined;
  #queue: Queue | undefined;

  #ticks = 0;
  /** Those that got to their end. Only they are signs of life. */
  #goodTicks = 0;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: StartOptions,
  ) {
    this.#background = new Background(runtime);
    this.#launcher = new Launcher(runtime, () => this.#background.deliver());
    this.#listeners = new Listeners(runtime);
    this.#outage = new StoreOutage(runtime);
  }

  /** Whatever can refuse a start does so here. */
  async open(): Promise<void> {
    const { runtime, options } = this;

    this.#lease = options.role === "worker" ? undefined : await takeSchedulerLease(runtime);

    try {
      this.#queue = await joinFleet(runtime, options, (agent) => this.#launcher.take(agent));
    } catch (error) {
      await this.#lease?.release();

      throw error;
    }
  }

  /** Ticks until `closing` aborts or it is asked to stop, and resolves once it has drained. */
  async run(closing: AbortSignal): Promise<void> {
    const { runtime } = this;
    const stopped = AbortSignal.any([this.#stop.signal, this.#lease?.lost ?? closing, closing]);

    await tryChore(runtime, repairMemories);

    while (!stopped.aborted) {
      await this.#tick().then(
        () => this.#outage.recovered(),
        (error) => this.#failed(error),
      );
      this.#ticks += 1;
      await runtime.clock.sleep(TICK_MS, stopped);
    }

    // A watch that is closing sets its own grace.
    await Promise.all([
      this.#launcher.drain(closing.aborted ? undefined : STOP_GRACE_MS),
      this.#listeners.close(),
      this.#queue?.close(),
    ]);
    await this.#background.idle();
    await tryChore(runtime, drainOutbox);
    await this.#lease?.release();
  }

  #failed(error: unknown): Promise<void> {
    if (isStoreOutage(error)) {
      excuseLapsedLeases();
    }

    return this.#outage.failed(error);
  }

  #isTimeFor(everyTicks: number): boolean {
    return this.#ticks % everyTicks === 0;
  }

  /** The channels hear of a broken file once. Subscribers hear from each scheduler that meets it. */
  #noteNewProblems(): void {
    const known = this.#problems;

    this.#problems = new Set(this.runtime.project().problems.map(({ message }) => message));

    for (const text of [...this.#problems].filter((message) => !known.has(message))) {
      this.runtime.emit({ type: "notice", text });
    }
  }

  /** Counts only when it gets to its end, so that the heartbeat vouches for all of it. */
  async #tick(): Promise<void> {
    const { runtime } = this;

    if (this.#lease && (await isAskedToStop(runtime, this.#lease))) {
      this.#stop.abort();

      return;
    }

    const before = runtime.project();

    if (this.#isTimeFor(Math.ceil((before.agents.length + 1) / EVERY.agentsPerReload))) {
      runtime.refresh();
    }

    // Only upkeep takes a worker to the store, so only that can show that an outage is over.
    const isUpkeep =
      this.#isTimeFor(EVERY.upkeep) || runtime.project() !== before || this.#outage.isUnderWay;

    if (isUpkeep) {
      this.#noteNewProblems();
      await tidy(runtime, this.options.role ?? "scheduler");

      for (const chore of SLOW_CHORES) {
        this.#background.start(chore);
      }
    }

    this.#background.deliver();

    if (this.#lease) {
      await this.#schedule(isUpkeep);
    } else {
      this.#launcher.throwIfFailed();
    }

    this.#goodTicks += 1;
  }

  async #schedule(isUpkeep: boolean): Promise<void> {
    if (isUpkeep) {
      await this.#listeners.keepUp();
    }

    await this.#launcher.launchDue(this.#queue);
    this.#launcher.throwIfFailed();

    if (this.#goodTicks % EVERY.presence === 0) {
      await noteTick(this.runtime);
    }

    if (this.#goodTicks % EVERY.heartbeat === 0) {
      this.#background.start(pingHeartbeat);
    }
  }
}

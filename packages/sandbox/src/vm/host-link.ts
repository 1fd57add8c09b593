import { type MessagePort, receiveMessageOnPort } from "node:worker_threads";
import { CpuClock } from "../shared/cpu-clock.js";
import { Failure, outOfTime } from "../shared/failure.js";
import type { Limits } from "../shared/limits.js";
import { Output } from "../shared/output.js";
import type { HostCall, Reply, WorkerData } from "../shared/protocol.js";

/** This much of each wait counts as the script's time, so a loop of instant calls ends on time. */
const HANDOVER_MS = 0.1;

/** The worker's end of the connection. Calls block the thread, so they work anywhere in Lua. */
export class HostLink {
  readonly output: Output;
  readonly #clock: CpuClock;
  readonly #replied: Int32Array;
  #limits!: Limits;
  #calls = 0;

  constructor(
    private readonly port: MessagePort,
    data: WorkerData,
  ) {
    this.output = new Output(data.output);
    this.#clock = new CpuClock(data.clock);
    this.#replied = data.replied;
  }

  begin(limits: Limits): void {
    this.#limits = limits;
    this.#calls = 0;
    this.#clock.runFor(limits.cpuMs);
  }

  usedMs(): number {
    return this.#limits.cpuMs - this.#clock.remainingMs();
  }

  /** Stops the clock and gives the time left. Throws if there is none. */
  pause(): number {
    const remainingMs = this.#clock.remainingMs();

    if (remainingMs <= 0) {
      throw outOfTime(this.#limits);
    }

    this.#clock.pauseAt(remainingMs);

    return remainingMs;
  }

  call(id: number, args: unknown[]): Reply {
    const { maxHostCalls } = this.#limits;

    this.#calls += 1;

    if (this.#calls > maxHostCalls) {
      throw new Failure("limit", `The script made more than ${maxHostCalls} host calls.`);
    }

    const remainingMs = this.pause();
    const sentAt = performance.now();

    Atomics.store(this.#replied, 0, 0);
    this.port.postMessage({ type: "call", id, args } satisfies HostCall);

    // A late notice of the previous reply can end a wait early.
    while (Atomics.load(this.#replied, 0) === 0) {
      Atomics.wait(this.#replied, 0, 0);
    }

    this.#clock.runFor(remainingMs - Math.min(performance.now() - sentAt, HANDOVER_MS));

    return receiveMessageOnPort(this.port)?.message;
  }
}

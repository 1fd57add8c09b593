import { Worker } from "node:worker_threads";
import { CpuClock } from "../shared/cpu-clock.js";
import { Output } from "../shared/output.js";
import type { HostCall, Job, Outcome, Reply, WorkerData } from "../shared/protocol.js";
import { luaModule } from "./lua-module.js";

export interface WorkerListener {
  onMessage(message: HostCall | Outcome): void;
  onCrash(error: Error): void;
}

/** The host's end of one worker thread. The thread never keeps the process alive. */
export class LuaWorker {
  readonly clock = new CpuClock();
  readonly output = new Output();
  /** Whoever runs a script on this worker now. */
  listener?: WorkerListener;
  alive = true;

  readonly #replied = new Int32Array(new SharedArrayBuffer(4));
  readonly #thread: Worker;

  constructor(url: URL, onExit: () => void) {
    const workerData: WorkerData = {
      lua: luaModule(),
      clock: this.clock.buffer,
      output: this.output.buffer,
      replied: this.#replied,
    };

    this.#thread = new Worker(url, {
      workerData,
      execArgv: [],
      env: {},
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    });

    this.#thread.on("message", (message) => this.listener?.onMessage(message));
    this.#thread.on("error", (error: Error) => {
      this.alive = false;
      this.listener?.onCrash(error);
    });
    this.#thread.on("exit", onExit);
    this.#thread.unref();
  }

  start(job: Job): void {
    this.clock.pauseAt(job.limits.cpuMs);
    this.#thread.postMessage(job, [job.globals.buffer as ArrayBuffer]);
  }

  reply(reply: Reply): void {
    this.#thread.postMessage(reply, "value" in reply ? [reply.value.buffer as ArrayBuffer] : []);

    Atomics.store(this.#replied, 0, 1);
    Atomics.notify(this.#replied, 0);
  }

  /** Stops the thread wherever it is: in Lua, in C, or waiting for a reply. */
  async kill(): Promise<void> {
    this.alive = false;
    await this.#thread.terminate();
  }
}

import { Failure, messageOf, outOfTime } from "../shared/failure.js";
import { type HostCall, type Job, LUA_MEMORY_ERROR, type Reply } from "../shared/protocol.js";
import { TooLargeError } from "./byte-writer.js";
import { encode, type HostFunction } from "./encode.js";
import type { LuaWorker } from "./lua-worker.js";

/** Keeps the watch on a nearly spent, paused clock from spinning. */
const SHORTEST_CHECK_MS = 5;

export function cancelled(): Failure {
  return new Failure("aborted", "The script was cancelled.");
}

/**
 * Runs a job on a worker, answers its host calls, and kills the worker at a deadline or on abort.
 * Gives the script's value or throws a Failure. Its timers keep the process alive meanwhile.
 */
export async function supervise(
  worker: LuaWorker,
  job: Job,
  functions: HostFunction[],
  controller: AbortController,
): Promise<unknown> {
  const { signal } = controller;
  const { limits } = job;

  if (signal.aborted) {
    throw cancelled();
  }

  return new Promise((resolve, reject) => {
    function detach(): void {
      clearTimeout(cpuTimer);
      clearTimeout(wallTimer);
      signal.removeEventListener("abort", onAbort);
      worker.listener = undefined;
    }

    function stop(reason: Error): void {
      detach();
      void worker.kill();
      controller.abort(reason);
      reject(reason);
    }

    function onAbort(): void {
      stop(cancelled());
    }

    function checkCpu(): void {
      const remainingMs = worker.clock.remainingMs();

      if (remainingMs > 0) {
        cpuTimer = setTimeout(checkCpu, Math.max(remainingMs, SHORTEST_CHECK_MS));
      } else {
        stop(outOfTime(limits));
      }
    }

    function onWallDeadline(): void {
      stop(
        new Failure("timeout", `The script took more than ${limits.wallMs} ms, waits included.`),
      );
    }

    async function call({ id, args }: HostCall): Promise<Reply> {
      try {
        const value = await functions[id]?.apply({ signal }, args);

        return { value: encode(value, limits.memoryBytes) };
      } catch (error) {
        return { error: error instanceof TooLargeError ? LUA_MEMORY_ERROR : messageOf(error) };
      }
    }

    let cpuTimer = setTimeout(checkCpu, limits.cpuMs);
    const wallTimer = setTimeout(onWallDeadline, limits.wallMs);

    signal.addEventListener("abort", onAbort);

    worker.listener = {
      onCrash: stop,
      onMessage(message) {
        if (message.type === "call") {
          call(message).then((reply) => worker.reply(reply), stop);
        } else if (message.type === "returned") {
          detach();
          resolve(message.value);
        } else {
          const failure = new Failure(message.code, message.message);

          detach();
          controller.abort(failure);
          reject(failure);
        }
      },
    };

    worker.start(job);
  });
}

import PQueue from "p-queue";
import type { LuaService } from "./lua-server.js";

export interface QueuedService extends LuaService {
  /** Resolves when every call made so far has ended. */
  idle(): Promise<unknown>;
}

/** Clients call tools side by side, but scripts share a run's state and must take turns. */
export function oneAtATime({ runLua, ...service }: LuaService): QueuedService {
  const queue = new PQueue({ concurrency: 1 });

  return {
    ...service,
    idle: () => queue.onIdle(),

    // Given the signal, the queue would start the next script before a cancelled one had ended.
    runLua: (code, signal) =>
      queue.add(() => {
        signal.throwIfAborted();

        return runLua(code, signal);
      }),
  };
}

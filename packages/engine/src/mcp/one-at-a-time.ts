import type { LuaService } from "./lua-server.js";

export interface QueuedService extends LuaService {
  /** Resolves when every call made so far has ended. */
  idle(): Promise<unknown>;
}

/** Clients call tools side by side, but scripts share a run's state and must take turns. */
export function oneAtATime({ runLua, ...service }: LuaService): QueuedService {
  let last: Promise<unknown> = Promise.resolve();

  return {
    ...service,
    idle: () => last,

    runLua(code, signal) {
      const result = last.then(() => {
        signal.throwIfAborted();

        return runLua(code, signal);
      });

      last = result.catch(() => undefined);

      return result;
    },
  };
}

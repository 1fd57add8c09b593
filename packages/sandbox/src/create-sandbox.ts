import { Pool } from "./host/pool.js";
import { runScript } from "./host/run-script.js";
import { resolveSettings } from "./host/settings.js";
import type { Sandbox, SandboxOptions } from "./sandbox.js";

// The same file whether this module runs from src or from dist.
const WORKER_URL = new URL("../dist/worker.js", import.meta.url);

/** Starts nothing until the first script runs. Throws a RangeError for an invalid option. */
export function createSandbox(options: SandboxOptions = {}): Sandbox {
  const { maxWorkers, ...limits } = resolveSettings(options);
  const pool = new Pool(WORKER_URL, maxWorkers);
  const runs = new Set<AbortController>();
  let closed = false;

  return {
    async run(code, { globals = {}, signal } = {}) {
      if (typeof code !== "string") {
        throw new TypeError(`The script must be a string, not ${typeof code}.`);
      }

      const controller = new AbortController();
      const cancel = () => controller.abort(signal?.reason);

      if (closed || signal?.aborted) {
        cancel();
      }

      runs.add(controller);
      signal?.addEventListener("abort", cancel);

      try {
        return await runScript(pool, { code, globals, limits, controller });
      } finally {
        runs.delete(controller);
        signal?.removeEventListener("abort", cancel);
      }
    },

    async close() {
      closed = true;

      for (const controller of runs) {
        controller.abort();
      }

      await pool.close();
    },
  };
}

import { afterAll } from "vitest";
import { createSandbox, type SandboxOptions } from "../src/index.js";

/** A sandbox for one test file, with shorthands that unwrap its results. */
export function useSandbox(options: SandboxOptions = {}) {
  const sandbox = createSandbox({ cpuMs: 30_000, ...options });

  afterAll(() => sandbox.close());

  async function evaluate(code: string, globals = {}) {
    const result = await sandbox.run(code, { globals: { echo: async (v) => v, ...globals } });

    if (!result.ok) {
      throw new Error(`${result.error.code}: ${result.error.message}`);
    }

    return result.value;
  }

  async function failure(code: string, globals = {}) {
    const result = await sandbox.run(code, { globals: { echo: async (v) => v, ...globals } });

    if (result.ok) {
      throw new Error(`The script returned ${JSON.stringify(result.value)}`);
    }

    return result.error;
  }

  return { sandbox, evaluate, failure };
}

/** A host function that never answers. `called` gives the signal that it got. */
export function hangingCall() {
  let announce: (signal: AbortSignal) => void;
  const called = new Promise<AbortSignal>((resolve) => {
    announce = resolve;
  });

  function hang() {
    announce(this.signal);

    return new Promise(() => {});
  }

  return { hang, called };
}

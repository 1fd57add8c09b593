export interface SandboxOptions {
  /** The Lua heap of one script. Default 32 MB. */
  memoryBytes?: number;
  /** Running time of one script, without its waits for host functions. Default 10 s. */
  cpuMs?: number;
  /** Total time of one script, waits included. Default 15 minutes, or `cpuMs` if that is more. */
  wallMs?: number;
  /** Host calls of one script. Default 100,000. */
  maxHostCalls?: number;
  /** Scripts that run at once; the rest wait their turn. Default one per core, from 4 to 16. */
  maxWorkers?: number;
}

export interface RunOptions {
  /**
   * Data and functions, nested freely, copied into the script's globals. A function may be async.
   * It gets Lua's arguments in order (nil as undefined), and `this.signal` aborts if the script is
   * stopped. What it throws is a Lua error that `pcall` can catch.
   */
  globals?: object;
  signal?: AbortSignal;
}

export type ErrorCode = "timeout" | "memory" | "limit" | "script" | "aborted";

/** `value` is the script's first return value. `output` is what it printed, however it ended. */
export type SandboxResult =
  | { ok: true; value: unknown; output: string }
  | { ok: false; error: { code: ErrorCode; message: string }; output: string };

export interface Sandbox {
  /** Runs a script in a fresh VM. Nothing that a script does makes this reject. */
  run(code: string, options?: RunOptions): Promise<SandboxResult>;
  /** Ends running, waiting and later scripts as `aborted`, and stops the workers. */
  close(): Promise<void>;
}

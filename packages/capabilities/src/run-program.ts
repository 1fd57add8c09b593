import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import { createCappedOutput } from "./capped-output.js";
import { reasonOf } from "./file-errors.js";
import type { Mask } from "./secrets/mask.js";

const DEFAULT_OUTPUT_BYTES = 64 * 1024;

/** How long output may trail the exit. Only a child left in the background uses all of it. */
const DRAIN_MS = 250;

export interface ProgramOptions {
  /** The program and its arguments. No shell reads them. */
  argv: readonly string[];
  cwd: string;
  /** The program's whole environment. */
  env: Readonly<Record<string, string>>;
  /** Only root can run a program as somebody else. */
  user?: { uid: number; gid: number };
  timeoutMs: number;
  /** Kills the program, and the promise rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Past this, the middle of the output gives way to a notice. Default 64 KiB. */
  maxOutputBytes?: number;
  /** Applied to the output before it is cut. */
  mask?: Mask;
  /** Sends standard error to `stderr` instead of mixing it into `output`. */
  separateStderr?: boolean;
}

/** Death by signal is an exit with 128 plus the signal's number, as in a shell. */
type Ending =
  | { outcome: "exited"; code: number }
  | { outcome: "timed_out" }
  | { outcome: "not_started"; reason: string };

export type ProgramResult = Ending & { output: string; stderr: string; truncated: boolean };

/** Runs a program with no input. A timeout or an abort kills its whole process group. */
export async function runProgram(options: ProgramOptions): Promise<ProgramResult> {
  const { argv, cwd, env, signal, mask, maxOutputBytes = DEFAULT_OUTPUT_BYTES } = options;
  const [program = "", ...args] = argv;
  const output = createCappedOutput(maxOutputBytes, mask);
  const stderr = createCappedOutput(maxOutputBytes, mask);
  let ending: Ending;

  signal?.throwIfAborted();

  try {
    const child = spawn(program, args, {
      cwd,
      env,
      uid: options.user?.uid,
      gid: options.user?.gid,
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    });

    child.stdout?.on("data", output.add);
    child.stderr?.on("data", options.separateStderr ? stderr.add : output.add);
    ending = await supervise(child, options);
  } catch (error) {
    const reason = `${program} could not be started: ${reasonOf(error)}`;
    ending = { outcome: "not_started", reason: mask?.apply(reason) ?? reason };
  }

  signal?.throwIfAborted();

  const { text, truncated } = output.finish();

  return { ...ending, output: text, stderr: stderr.finish().text, truncated };
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) {
      process.kill(-pid, "SIGKILL");
    }
  } catch {
    // The group has already gone, or now belongs to another user.
  }
}

function supervise(child: ChildProcess, { timeoutMs, signal }: ProgramOptions): Promise<Ending> {
  return new Promise((resolve, reject) => {
    let ending: Ending = { outcome: "timed_out" };
    let timer = setTimeout(kill, timeoutMs);

    function release(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", kill);
      child.removeListener("exit", onExit);
    }

    function finish(): void {
      release();
      child.stdout?.destroy();
      child.stderr?.destroy();
      child.unref();
      resolve(ending);
    }

    function drain(): void {
      release();
      // The extra turn lets waiting output in first, should the event loop have been held up.
      timer = setTimeout(() => setImmediate(finish), DRAIN_MS);
    }

    function kill(): void {
      killGroup(child);
      drain();
    }

    function onExit(code: number | null, killedBy: NodeJS.Signals): void {
      ending = { outcome: "exited", code: code ?? 128 + constants.signals[killedBy] };
      drain();
    }

    signal?.addEventListener("abort", kill);
    child.once("exit", onExit);
    child.once("close", finish);
    child.once("error", (error) => {
      release();
      reject(error);
    });
  });
}

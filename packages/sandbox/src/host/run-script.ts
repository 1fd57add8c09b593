import type { SandboxResult } from "../sandbox.js";
import { Failure, outOfMemory } from "../shared/failure.js";
import { formatMb, type Limits, MAX_SOURCE_BYTES } from "../shared/limits.js";
import type { Job } from "../shared/protocol.js";
import { TooLargeError } from "./byte-writer.js";
import { encode, type HostFunction } from "./encode.js";
import { explain } from "./explain.js";
import type { Pool } from "./pool.js";
import { cancelled, supervise } from "./supervise.js";

/** As in Lua's own file loader, a byte order mark and a `#!` line are not code. */
const FILE_PREAMBLE = /^\uFEFF?(#![^\r\n]*)?/;

interface Script {
  code: string;
  globals: object;
  limits: Limits;
  /** Aborting it stops the script. Its signal is the one that host functions get. */
  controller: AbortController;
}

export async function runScript(pool: Pool, script: Script): Promise<SandboxResult> {
  const { controller } = script;
  const worker = await pool.acquire(controller.signal);

  if (!worker) {
    return failed(cancelled(), script, "");
  }

  try {
    const functions: HostFunction[] = [];
    const value = await supervise(worker, prepare(script, functions), functions, controller);

    return { ok: true, value, output: worker.output.take() };
  } catch (error) {
    if (error instanceof Failure) {
      return failed(error, script, worker.output.take());
    }

    throw error;
  } finally {
    pool.release(worker);
  }
}

function prepare({ code, globals, limits }: Script, functions: HostFunction[]): Job {
  if (Buffer.byteLength(code) > MAX_SOURCE_BYTES) {
    throw new Failure("limit", `The script is longer than ${formatMb(MAX_SOURCE_BYTES)}.`);
  }

  try {
    return {
      source: code.replace(FILE_PREAMBLE, ""),
      globals: encode({ ...globals }, limits.memoryBytes, functions),
      limits,
    };
  } catch (error) {
    throw error instanceof TooLargeError ? outOfMemory(limits) : error;
  }
}

function failed({ code, message }: Failure, script: Script, output: string): SandboxResult {
  const text = code === "script" ? explain(message, script.code, script.globals) : message;

  return { ok: false, error: { code, message: text }, output };
}

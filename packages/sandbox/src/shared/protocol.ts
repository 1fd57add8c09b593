/// <reference path="../webassembly.d.ts" />
import type { ErrorCode } from "../sandbox.js";
import type { Limits } from "./limits.js";

/** Lua starts its messages with this name and a line: `script:3: …`. */
export const CHUNK_NAME = "script";

/**
 * Values travel to the VM as a tag byte and little-endian content, which the worker pushes onto
 * the Lua stack without building JavaScript objects on the way.
 */
export const Tag = {
  nil: 0,
  false: 1,
  true: 2,
  int32: 3,
  int64: 4,
  float: 5,
  /** A length, then bytes. */
  string: 6,
  /** A count, then values. */
  list: 7,
  /** A count, then keys and values in turn. */
  record: 8,
  /** The offset of an earlier table. */
  reference: 9,
  /** The number that the host knows the function by. */
  function: 10,
} as const;

/** Added to the tag of a table that a later reference points to. */
export const REFERENCED = 0x80;

export interface WorkerData {
  lua: WebAssembly.Module;
  clock: SharedArrayBuffer;
  output: SharedArrayBuffer;
  /** Set to 1 by the host once it has posted a reply. */
  replied: Int32Array;
}

export interface Job {
  source: string;
  globals: Uint8Array;
  limits: Limits;
}

export interface HostCall {
  type: "call";
  id: number;
  args: unknown[];
}

export type Reply = { value: Uint8Array } | { error: string };

/** Lua treats an error with exactly this text as its own memory error. */
export const LUA_MEMORY_ERROR = "not enough memory";

export type Outcome =
  { type: "returned"; value: unknown } | { type: "failed"; code: ErrorCode; message: string };

import { setTimeout } from "node:timers/promises";

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /** Resolves after the delay, or as soon as `signal` aborts. Default: a real timer. */
  sleep?(delayMs: number, signal?: AbortSignal): Promise<void>;
}

export async function sleep(delayMs: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(delayMs, undefined, { signal }).catch(() => undefined);
}

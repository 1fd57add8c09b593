import { setTimeout } from "node:timers/promises";

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;

export async function sleep(delayMs: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(delayMs, undefined, { signal }).catch(() => undefined);
}

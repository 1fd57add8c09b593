import { StoreError, type Tables } from "@watch/store";
import { SECOND_MS, sleep } from "../util/clock.js";
import type { StoreContext } from "./context.js";

const FIRST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 2 * SECOND_MS;

export function isStoreOutage(error: unknown): error is StoreError {
  return error instanceof StoreError && error.code === "unavailable";
}

/**
 * A transaction that waits out a store outage, for `patienceMs` or until the watch closes.
 * A commit whose answer was lost is tried again, so `work` must be safe to repeat.
 */
export async function persist<Result>(
  context: StoreContext,
  patienceMs: number,
  work: (tables: Tables) => Promise<Result>,
): Promise<Result> {
  const giveUpAt = Date.now() + patienceMs;

  for (let waitMs = FIRST_WAIT_MS; ; waitMs = Math.min(2 * waitMs, LONGEST_WAIT_MS)) {
    try {
      return await context.store.transaction(work);
    } catch (error) {
      if (!isStoreOutage(error) || context.closed.aborted || Date.now() > giveUpAt) {
        throw error;
      }
    }

    await sleep(waitMs, context.closed);
  }
}

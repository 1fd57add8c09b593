import { setTimeout as sleep } from "node:timers/promises";
import { SendError } from "./send-error.js";

const DEFAULT_MAX_WAIT_MS = 60_000;
const RETRY_PAUSE_MS = 500;

export interface WaitOptions {
  /**
   * The longest rate-limit wait that `send` sits out itself. A longer one comes back as
   * `retryAfterMs`. Default: 60 s.
   */
  maxWaitMs?: number;
}

/** Ends early, without an error, when `signal` aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await sleep(ms, undefined, { signal }).catch(() => {});
}

/** Tries once more after an outage or a rate limit. Trying for longer is the caller's job. */
export async function withRetry<Result>(
  attempt: () => Promise<Result>,
  { maxWaitMs = DEFAULT_MAX_WAIT_MS, signal }: WaitOptions & { signal?: AbortSignal },
): Promise<Result> {
  try {
    return await attempt();
  } catch (error) {
    if (!(error instanceof SendError) || error.permanent) {
      throw error;
    }

    const waitMs = error.answer.retryAfterMs ?? Math.min(RETRY_PAUSE_MS, maxWaitMs);

    if (waitMs > maxWaitMs) {
      throw error;
    }

    await pause(waitMs, signal);

    if (signal?.aborted) {
      throw error;
    }

    return attempt();
  }
}

import type { MessageContext } from "../messages/context.js";
import { drainOutbox } from "../messages/drain.js";
import { tryChore } from "../messages/try-chore.js";
import { tellOverdue } from "../records/paging/tell.js";
import { SECOND_MS, sleep } from "../util/clock.js";
import type { ActiveRun } from "./active-run.js";

/** News waits for runs that are under way. So each run, while it works, sends what has waited long enough. */
export async function tellingMeanwhile<Result>(
  context: MessageContext,
  run: ActiveRun,
  work: () => Promise<Result>,
): Promise<Result> {
  const done = new AbortController();
  const beganAt = performance.now();
  const deliveries: Promise<void>[] = [];

  async function tell(): Promise<void> {
    // The wait is timed here too, since the wall clock may be set back.
    if (
      !done.signal.aborted &&
      (await tellOverdue(context, run.startedAt + performance.now() - beganAt))
    ) {
      // Not awaited: a channel that hangs must not hold later news back from the others.
      deliveries.push(
        tryChore(context, () => drainOutbox(context, { eager: true, signal: run.signal })),
      );
    }
  }

  async function keepTelling(): Promise<void> {
    while (!done.signal.aborted) {
      await sleep(SECOND_MS, done.signal);
      await tryChore(context, tell);
    }
  }

  const telling = keepTelling();

  try {
    return await work();
  } finally {
    done.abort();
    await telling;
    await Promise.all(deliveries);
  }
}

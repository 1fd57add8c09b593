import type { Reporter } from "@watch/reporters";
import type { MessageRecord } from "@watch/store";
import { SECOND_MS, sleep } from "../clock.js";
import type { Runtime } from "../runtime.js";
import { Lease } from "../state/lease.js";
import { shared } from "../state/shelf.js";
import { type Attempt, attemptDelivery, type Headway } from "./attempt.js";

const TURN_PATIENCE_MS = 20 * SECOND_MS;
const TURN_POLL_MS = 50;

export interface DrainOptions {
  /** For a process that will not be there to try later: skips our back-off, not the service's. */
  eager?: boolean;
  signal?: AbortSignal;
}

async function dueMessages(
  runtime: Runtime,
  channel: string,
  eager: boolean,
): Promise<MessageRecord[]> {
  const now = runtime.clock.now();
  const pending = await runtime.store.outbox.list({ states: ["pending"] });
  const queue = pending.filter((message) => message.channel === channel);

  const mayGo = ({ progress }: MessageRecord): boolean =>
    ((progress as Headway).notBefore ?? now) <= now;
  const isDue = ({ nextAttemptAt }: MessageRecord): boolean => eager || nextAttemptAt <= now;

  // One due message takes the earlier ones along, so that "resolved" never overtakes "opened".
  return queue.some(isDue) ? queue.filter(mayGo) : [];
}

async function waitForTurn(runtime: Runtime, lease: Lease, signal: AbortSignal): Promise<boolean> {
  const giveUpAt = Date.now() + TURN_PATIENCE_MS;

  while (!signal.aborted && Date.now() < giveUpAt) {
    if (!(await runtime.store.transaction((tables) => lease.take(tables, "deliver")))) {
      return true;
    }

    await sleep(TURN_POLL_MS, signal);
  }

  return false;
}

/** The channel is down, so what queues behind the failed message waits as long as it does. */
async function holdBack(
  runtime: Runtime,
  failedId: number,
  behind: MessageRecord[],
): Promise<void> {
  await runtime.store.transaction(async ({ outbox }) => {
    const pending = await outbox.list({ states: ["pending"] });
    const nextAttemptAt = pending.find(({ id }) => id === failedId)?.nextAttemptAt;

    for (const { id } of nextAttemptAt === undefined ? [] : behind) {
      await outbox.update(id, { nextAttemptAt });
    }
  });
}

async function drainChannel(
  runtime: Runtime,
  reporter: Reporter,
  { eager = false, signal: callerSignal }: DrainOptions,
): Promise<Attempt[]> {
  if ((await dueMessages(runtime, reporter.name, eager)).length === 0) {
    return [];
  }

  const lease = new Lease(runtime.store, shared(`outbox:${reporter.name}`));
  const signal = AbortSignal.any([runtime.closed, lease.lost, callerSignal ?? runtime.closed]);
  const attempts: Attempt[] = [];

  try {
    const hasTurn = await waitForTurn(runtime, lease, signal);
    const queue = hasTurn ? await dueMessages(runtime, reporter.name, eager) : [];

    for (const [position, message] of queue.entries()) {
      const attempt = await attemptDelivery(runtime, reporter, message, signal);

      attempts.push(attempt);

      if (attempt.state === "pending" && attempt.status === "failed") {
        await holdBack(runtime, message.id, queue.slice(position + 1));
        break;
      }
    }
  } finally {
    await lease.release();
  }

  return attempts;
}

/** Sends what is due, in order on each channel, with one sender a channel across processes. */
export async function drainOutbox(
  runtime: Runtime,
  options: DrainOptions = {},
): Promise<Attempt[]> {
  const channels = runtime.reporters().map((reporter) => drainChannel(runtime, reporter, options));

  return (await Promise.all(channels)).flat();
}

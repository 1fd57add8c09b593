import type { Reporter } from "@watch/reporters";
import type { MessageRecord } from "@watch/store";
import type { StoreContext } from "../state/context.js";
import { Lease } from "../state/lease.js";
import { sharedKey } from "../state/state-table.js";
import { DAY_MS, SECOND_MS, sleep } from "../util/clock.js";
import { type Attempt, attemptDelivery, progressOf } from "./attempt.js";
import type { MessageContext } from "./context.js";

const TURN_PATIENCE_MS = 20 * SECOND_MS;
const TURN_POLL_MS = 50;

/** Until then the channel may come back, or belong to another process on the same store. */
const REMOVED_CHANNEL_PATIENCE_MS = 7 * DAY_MS;

export interface DrainOptions {
  /** For a process that will not be there to try later: skips our back-off, not the service's. */
  eager?: boolean;
  signal?: AbortSignal;
}

function listPending({ store }: StoreContext): Promise<MessageRecord[]> {
  return store.outbox.list({ states: ["pending"] });
}

function dueMessages(
  pending: readonly MessageRecord[],
  channel: string,
  { now, eager }: { now: number; eager: boolean },
): MessageRecord[] {
  const queue = pending.filter((message) => message.channel === channel);
  const pausedAt = queue.findIndex((message) => (progressOf(message).notBefore ?? 0) > now);
  const allowed = pausedAt < 0 ? queue : queue.slice(0, pausedAt);

  // One due message takes the earlier ones along, so that "resolved" never overtakes "opened".
  return allowed.some(({ nextAttemptAt }) => eager || nextAttemptAt <= now) ? allowed : [];
}

async function waitForTurn(
  context: StoreContext,
  lease: Lease,
  signal: AbortSignal,
): Promise<boolean> {
  const giveUpAt = Date.now() + TURN_PATIENCE_MS;

  while (!signal.aborted && Date.now() < giveUpAt) {
    if (!(await context.store.transaction((tables) => lease.take(tables, "deliver")))) {
      return true;
    }

    await sleep(TURN_POLL_MS, signal);
  }

  return false;
}

/** The channel is down, so what queues behind the failed message waits as long as it does. */
async function holdBack(
  context: StoreContext,
  failedId: number,
  behind: MessageRecord[],
): Promise<void> {
  await context.store.transaction(async ({ outbox }) => {
    const pending = await outbox.list({ states: ["pending"] });
    const nextAttemptAt = pending.find(({ id }) => id === failedId)?.nextAttemptAt;

    for (const { id } of nextAttemptAt === undefined ? [] : behind) {
      await outbox.update(id, { nextAttemptAt });
    }
  });
}

async function drainChannel(
  context: MessageContext,
  reporter: Reporter,
  pending: readonly MessageRecord[],
  { eager = false, signal: callerSignal }: DrainOptions,
): Promise<Attempt[]> {
  const dueOf = (messages: readonly MessageRecord[]): MessageRecord[] =>
    dueMessages(messages, reporter.name, { now: context.clock.now(), eager });

  if (dueOf(pending).length === 0) {
    return [];
  }

  const lease = new Lease(context.store, sharedKey(`outbox:${reporter.name}`));
  const signal = AbortSignal.any([context.closed, lease.lost, callerSignal ?? context.closed]);
  const attempts: Attempt[] = [];

  try {
    const hasTurn = await waitForTurn(context, lease, signal);
    const queue = hasTurn ? dueOf(await listPending(context)) : [];

    for (const [position, message] of queue.entries()) {
      const attempt = await attemptDelivery(context, reporter, message, signal);

      attempts.push(attempt);

      if (attempt.blocksQueue) {
        await holdBack(context, message.id, queue.slice(position + 1));
        break;
      }
    }
  } finally {
    await lease.release();
  }

  return attempts;
}

async function giveUpOnRemovedChannels(
  context: MessageContext,
  pending: readonly MessageRecord[],
): Promise<void> {
  const channels = context.reporters().map(({ name }) => name);
  const cutoff = context.clock.now() - REMOVED_CHANNEL_PATIENCE_MS;

  for (const { id, channel, createdAt } of pending) {
    if (createdAt <= cutoff && !channels.includes(channel)) {
      await context.store.outbox.update(id, {
        state: "refused",
        error: "The channel is no longer configured.",
      });
    }
  }
}

/** Sends what is due, in order on each channel, with one sender a channel across processes. */
export async function drainOutbox(
  context: MessageContext,
  options: DrainOptions = {},
): Promise<Attempt[]> {
  const pending = await listPending(context);

  await giveUpOnRemovedChannels(context, pending);

  const channels = context
    .reporters()
    .map((reporter) => drainChannel(context, reporter, pending, options));

  return (await Promise.all(channels)).flat();
}

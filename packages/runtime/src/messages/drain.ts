import type { Reporter } from "@watch/reporters";
import type { MessageRecord } from "@watch/store";
import type { StoreContext } from "../state/context.js";
import { Lease } from "../state/lease.js";
import { sharedKey } from "../state/state-table.js";
import { DAY_MS, SECOND_MS, sleep } from "../util/clock.js";
import { type Attempt, attemptDelivery } from "./attempt.js";
import type { MessageContext } from "./context.js";
import { isInQuietHours } from "./routing.js";
import { progressOf } from "./stored-message.js";

const TURN_PATIENCE_MS = 20 * SECOND_MS;
const TURN_POLL_MS = 50;

/** Until then the channel may come back, or belong to another process on the same store. */
const REMOVED_CHANNEL_PATIENCE_MS = 7 * DAY_MS;

export interface DrainOptions {
  /** For a process that will not be there to try later: skips our back-off, not the service's. */
  eager?: boolean;
  signal?: AbortSignal;
}

/** What was held for the morning is pending once the quiet hours are over. */
async function listPending(context: StoreContext): Promise<MessageRecord[]> {
  const { store } = context;
  const unsent = await store.outbox.list({ states: ["pending", "held"] });

  if (unsent.every(({ state }) => state === "pending") || isInQuietHours(context)) {
    return unsent.filter(({ state }) => state === "pending");
  }

  return store.transaction(async ({ outbox }) => {
    for (const { id } of await outbox.list({ states: ["held"] })) {
      await outbox.update(id, { state: "pending" });
    }

    return outbox.list({ states: ["pending"] });
  });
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

/** Sends until nothing is due, what is queued meanwhile included. Each message gets one attempt. */
async function drainChannel(
  context: MessageContext,
  reporter: Reporter,
  { eager = false, signal: callerSignal }: DrainOptions,
): Promise<Attempt[]> {
  const lease = new Lease(context.store, sharedKey(`outbox:${reporter.name}`));
  const signal = AbortSignal.any([context.closed, lease.lost, callerSignal ?? context.closed]);
  const attempts: Attempt[] = [];

  async function listUntried(): Promise<MessageRecord[]> {
    const pending = await listPending(context);

    return dueMessages(pending, reporter.name, { now: context.clock.now(), eager }).filter(
      ({ id }) => !attempts.some(({ messageId }) => messageId === id),
    );
  }

  try {
    let queue = (await waitForTurn(context, lease, signal)) ? await listUntried() : [];

    for (let next = queue.shift(); next; next = queue.shift()) {
      const attempt = await attemptDelivery(context, reporter, next, signal);

      attempts.push(attempt);

      if (attempt.blocksQueue) {
        await holdBack(context, next.id, queue);
        break;
      }

      queue = queue.length > 0 ? queue : await listUntried();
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

/** The channels that have something due, each with the function that sends it. */
export async function dueChannels(
  context: MessageContext,
  options: DrainOptions = {},
): Promise<{ name: string; drain(): Promise<Attempt[]> }[]> {
  const pending = await listPending(context);
  const when = { now: context.clock.now(), eager: options.eager ?? false };

  await giveUpOnRemovedChannels(context, pending);

  return context
    .reporters()
    .filter(({ name }) => dueMessages(pending, name, when).length > 0)
    .map((reporter) => ({
      name: reporter.name,
      drain: () => drainChannel(context, reporter, options),
    }));
}

/** Sends what is due, in order on each channel, with one sender a channel across processes. */
export async function drainOutbox(
  context: MessageContext,
  options: DrainOptions = {},
): Promise<Attempt[]> {
  const channels = await dueChannels(context, options);

  return (await Promise.all(channels.map(({ drain }) => drain()))).flat();
}

import { randomUUID } from "node:crypto";
import type { MessageRecord, Tables } from "@watch/store";
import type { StoreContext } from "../state/context.js";
import { sharedKey } from "../state/state-table.js";
import type { MessageContext } from "./context.js";
import { channelsFor, type Outgoing, waitsForMorning } from "./routing.js";
import { bodyOf, owedMessages } from "./stored-message.js";

/** Stores one copy for each of `channels`, so that each is retried on its own. */
export async function addCopies(
  context: MessageContext,
  tables: Tables,
  { message, runId }: { message: Outgoing; runId: string | null },
  channels: readonly string[],
): Promise<MessageRecord[]> {
  const now = context.clock.now();
  const state = (await waitsForMorning(context, tables, message, runId)) ? "held" : "pending";
  const copies: MessageRecord[] = [];

  for (const channel of channels) {
    copies.push(
      await tables.outbox.add({
        runId,
        channel,
        state,
        createdAt: now,
        nextAttemptAt: now,
        attempts: 0,
        error: null,
        body: { ...message, answers: message.question, alerts: undefined },
        progress: {},
      }),
    );
  }

  return copies;
}

/**
 * An incident's held messages must not arrive after a later one that could not wait. If it ends in
 * the night, its recovery is all that is still true in the morning.
 */
async function settleHeld({ outbox }: Tables, latest: MessageRecord): Promise<void> {
  const { id, state } = bodyOf(latest).incident ?? {};

  if (id === undefined || (latest.state === "held" && state === "open")) {
    return;
  }

  for (const held of await outbox.list({ states: ["held"] })) {
    if (held.id < latest.id && bodyOf(held).incident?.id === id) {
      await outbox.update(held.id, { state: latest.state === "held" ? "outdated" : "pending" });
    }
  }

  await outbox.deleteBefore("outdated", latest.createdAt + 1);
}

async function isOwed(tables: Tables, { incident, alerts, exhibit }: Outgoing): Promise<boolean> {
  if (incident?.update === "reminder") {
    const owed = await owedMessages.list(tables);

    return !owed.some(({ value }) => value.message.incident?.id === incident.id);
  }

  return incident?.state === "open" || Boolean(alerts?.length) || exhibit !== undefined;
}

/** Stores a message for the channels that take it. Sends nothing. */
export async function enqueue(
  context: MessageContext,
  tables: Tables,
  message: Outgoing,
  runId: string | null = null,
): Promise<MessageRecord[]> {
  const channels = await channelsFor(context, tables, message);
  const copies = await addCopies(context, tables, { message, runId }, channels);

  if (copies[0]) {
    await settleHeld(tables, copies[0]);
  }

  // One that `min_severity` keeps from every channel is not wanted, so it is not owed.
  const isWanted = copies.length > 0 || context.reporters().length === 0;

  if (isWanted && (await isOwed(tables, message))) {
    const name = `${context.clock.now()}:${randomUUID()}`;

    await owedMessages.put(tables, sharedKey(name), {
      message,
      runId,
      copyIds: copies.map(({ id }) => id),
    });
  }

  return copies;
}

/** In a fleet, a title also says which host speaks. */
export function titleOf(context: StoreContext, subject: string): string {
  return context.store.kind === "sqlite" ? subject : `${subject} on ${context.host}`;
}

import type { MessageRecord, Tables } from "@watch/store";
import { failingChannels, markWorking } from "../../messages/channel-state.js";
import type { MessageContext } from "../../messages/context.js";
import { addCopies } from "../../messages/enqueue.js";
import { channelsFor, type Outgoing } from "../../messages/routing.js";
import { bodyOf, type Owed, owedMessages } from "../../messages/stored-message.js";
import type { StateKey } from "../../state/state-table.js";
import { standingConditions } from "../alerts/conditions.js";
import { findIncident, fromIncidentRecord } from "../incidents/incident.js";
import { loadPlan } from "../plans/plan.js";
import { quietUntil } from "../quiet.js";
import { composeIncidentMessage } from "./incident-message.js";

/** An incident that the owner has acknowledged or snoozed is known to them. */
async function isStillNews(
  tables: Tables,
  { message, runId }: Omit<Owed, "copyIds">,
): Promise<boolean> {
  if (message.incident) {
    const record = await tables.incidents.get(Number(message.incident.id));
    const incident = record && fromIncidentRecord(record);

    return incident?.endedAt === null && !incident.ackedAt && !incident.snoozedUntil;
  }

  if (message.exhibit && runId) {
    return (await loadPlan(tables, runId))?.state === "pending";
  }

  return (await standingConditions(tables)).some(({ host, name }) =>
    message.alerts?.some((alert) => alert.host === host && alert.name === name),
  );
}

/** An incident's text may be days old by the time there is a channel for it. */
async function refreshed(
  context: MessageContext,
  tables: Tables,
  message: Outgoing,
): Promise<Outgoing> {
  if (message.incident?.update !== "opened") {
    return message;
  }

  const incident = await findIncident(tables, message.incident.id);
  const { title, markdown, chart } = await composeIncidentMessage(
    context,
    tables,
    incident,
    "opened",
  );

  return { ...message, title, markdown, chart };
}

/** Gives the message's copies that have not arrived. One that nobody has goes to any new channel too. */
async function followUp(
  context: MessageContext,
  tables: Tables,
  { value: owed, ...stateKey }: StateKey & { value: Owed },
  unsent: readonly MessageRecord[],
): Promise<MessageRecord[]> {
  const channels = context.reporters().map(({ name }) => name);
  const waiting = unsent.filter(({ id }) => owed.copyIds.includes(id));
  const hasArrived = waiting.length < owed.copyIds.length;
  const isDone = hasArrived && !waiting.some(({ channel }) => channels.includes(channel));

  if (isDone || !(await isStillNews(tables, owed))) {
    await owedMessages.delete(tables, stateKey);

    return [];
  }

  const lacking = (await channelsFor(context, tables, owed.message)).filter(
    (name) => !hasArrived && !waiting.some(({ channel }) => channel === name),
  );

  if (lacking.length > 0) {
    const message = await refreshed(context, tables, owed.message);
    const added = await addCopies(context, tables, { ...owed, message }, lacking);
    const copyIds = [...owed.copyIds, ...added.map(({ id }) => id)];

    await owedMessages.put(tables, stateKey, { ...owed, copyIds });
  }

  return waiting;
}

/**
 * What each failing channel last refused, since only a delivery can show that it works again.
 * If that calls an incident open that is over or muted, the channel gets the benefit of the doubt.
 */
async function lastRefused(
  tables: Tables,
  unsent: readonly MessageRecord[],
): Promise<MessageRecord[]> {
  const ids = (await failingChannels(tables)).map(({ messageId }) => messageId);
  const worthTrying: MessageRecord[] = [];

  for (const copy of unsent.filter(({ id, state }) => state === "refused" && ids.includes(id))) {
    const { incident } = bodyOf(copy);

    if (
      incident?.state === "open" &&
      (await tables.incidents.get(Number(incident.id)))?.endedAt !== null
    ) {
      await markWorking(tables, copy.channel);
    } else {
      worthTrying.push(copy);
    }
  }

  return worthTrying;
}

/**
 * Queues again what is still open and has not arrived.
 * `eager` skips the back-off, for a process that will not be there to try later.
 */
export async function resendUndelivered(context: MessageContext, eager = false): Promise<void> {
  const { store, clock } = context;
  const channels = context.reporters().map(({ name }) => name);
  const isFailing = (await failingChannels(store)).some(({ channel }) =>
    channels.includes(channel),
  );
  const isIdle = !isFailing && (await owedMessages.list(store)).length === 0;

  if (isIdle || (await quietUntil(store, clock.now()))) {
    return;
  }

  await store.transaction(async (tables) => {
    const unsent = await tables.outbox.list({ states: ["pending", "held", "refused"] });
    const wanted = await lastRefused(tables, unsent);

    for (const owed of await owedMessages.list(tables)) {
      wanted.push(...(await followUp(context, tables, owed, unsent)));
    }

    for (const { id, state, channel, nextAttemptAt } of wanted) {
      const isDue = eager || nextAttemptAt <= clock.now();

      if (state === "refused" && isDue && channels.includes(channel)) {
        await tables.outbox.update(id, { state: "pending" });
      }
    }
  });
}

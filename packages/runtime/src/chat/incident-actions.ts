import { ackIncident, snoozeIncident } from "../commands/incidents.js";
import { findIncident } from "../records/incidents/incident.js";
import type { StoreContext } from "../state/context.js";

// Each gives what really happened, as plain text.

export async function acknowledge(context: StoreContext, id: string, by: string): Promise<string> {
  const before = await findIncident(context.store, id);

  if (before.endedAt !== null) {
    return `Incident ${before.id} is already over.`;
  }

  if (before.ackedAt !== undefined) {
    return `Incident ${before.id} was already acknowledged.`;
  }

  await ackIncident(context, id, { by });

  return `Acknowledged incident ${before.id}.`;
}

export async function snoozeForADay(
  context: StoreContext,
  id: string,
  by: string,
): Promise<string> {
  const before = await findIncident(context.store, id);

  if (before.endedAt !== null || (before.snoozedUntil ?? 0) > context.clock.now()) {
    return `Nothing was changed: incident ${before.id} is already over or snoozed.`;
  }

  await snoozeIncident(context, id, "1d", { by });

  return `Snoozed incident ${before.id} for a day. You will still hear when it is over.`;
}

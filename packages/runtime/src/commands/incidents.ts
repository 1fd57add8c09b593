import type { Tables } from "@watch/store";
import type { Incident } from "../contracts/incident.js";
import { toIncident } from "../queries/incidents.js";
import { isStanding, saveChanges } from "../records/findings/finding.js";
import { findIncident, saveIncident, type TrackedIncident } from "../records/incidents/incident.js";
import { reviewIncidents } from "../records/incidents/review.js";
import { noteOnTimeline } from "../records/timeline.js";
import type { StoreContext } from "../state/context.js";
import { endOfSnooze, snoozeChange } from "./snooze.js";

export interface Responder {
  /** Who did it, for the timeline. */
  by?: string;
}

/** Changes an incident that is open, and gives it as it then is. One that has ended is left alone. */
function respond(
  { store, clock }: StoreContext,
  id: string | number,
  entry: { kind: string; text: string } & Responder,
  change: (tables: Tables, incident: TrackedIncident) => Promise<boolean>,
): Promise<Incident> {
  return store.transaction(async (tables) => {
    const incident = await findIncident(tables, id);
    const now = clock.now();

    if (incident.endedAt === null && (await change(tables, incident))) {
      const text = entry.by ? `${entry.text} by ${entry.by}` : entry.text;

      await noteOnTimeline(tables, { at: now, kind: entry.kind, text, incidentId: incident.id });
    }

    return toIncident(await findIncident(tables, id), now);
  });
}

export function ackIncident(
  context: StoreContext,
  id: string | number,
  { by }: Responder = {},
): Promise<Incident> {
  return respond(
    context,
    id,
    { kind: "ack", text: "Acknowledged", by },
    async (tables, incident) => {
      await saveIncident(tables, { ...incident, ackedAt: incident.ackedAt ?? context.clock.now() });

      return incident.ackedAt === undefined;
    },
  );
}

/** `forever` mutes each of its findings, which ends the incident without a word. */
export function snoozeIncident(
  context: StoreContext,
  id: string | number,
  duration: string,
  { by }: Responder = {},
): Promise<Incident> {
  const now = context.clock.now();
  const until = endOfSnooze(duration, now);
  const text = { forever: "Muted", off: "Snooze ended" }[duration] ?? `Snoozed for ${duration}`;

  return respond(context, id, { kind: "snooze", text, by }, async (tables, incident) => {
    if (until === "forever") {
      await saveChanges(
        tables,
        incident.findings.filter(isStanding).map((finding) => snoozeChange(finding, until)),
        now,
      );
      await reviewIncidents(tables, now);
    } else {
      await saveIncident(tables, { ...incident, snoozedUntil: until });
    }

    return true;
  });
}

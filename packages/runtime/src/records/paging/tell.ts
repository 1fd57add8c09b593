import type { Message } from "@watch/reporters";
import type { MessageRecord, Tables } from "@watch/store";
import type { MessageContext } from "../../messages/context.js";
import { enqueue } from "../../messages/enqueue.js";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../util/clock.js";
import { overdueEndings } from "../alerts/conditions.js";
import { announce } from "../alerts/notices.js";
import {
  fromIncidentRecord,
  saveIncident,
  type TrackedIncident,
  withFindings,
} from "../incidents/incident.js";
import { hasEscalated, toldOf, type Update, updateOf } from "../incidents/news.js";
import { markTold } from "../lifecycle.js";
import { quietUntil } from "../quiet.js";
import { noteOnTimeline } from "../timeline.js";
import { composeIncidentMessage, repeatMsOf } from "./incident-message.js";

/**
 * How long news waits for runs that are under way, whose model may explain it and whose checks may
 * find its cause. A major incident is on its way within 20 seconds.
 */
const PATIENCE_MS = { major: 18 * SECOND_MS, minor: 2 * MINUTE_MS };

/** A run that began this long before the news has nothing to add to it. */
const RELATED_RUN_MS = 2 * MINUTE_MS;

/** Longer than any quiet window, which holds recoveries back too. */
const OWED_RECOVERY_MS = 8 * DAY_MS;

const TOLD: Record<Update, string> = {
  opened: "Announced",
  worsened: "Announced an update",
  explained: "Announced the explanation",
  reminder: "Announced that it is still open",
  resolved: "Announced the recovery",
};

export interface TellOptions {
  /** Counts the wait as if it were this late, for a caller that has timed it itself or will not wait. */
  waitedUntil?: number;
  /** The run that has just looked at an incident, if any. Only that, or `repeat_until_ack`, calls for a reminder. */
  witnessOf?(incident: TrackedIncident): { runId?: string; remindMs?: number } | undefined;
  /** Adds what the caller has for the same message. */
  amend?(message: Message, incident: TrackedIncident): Promise<Message>;
}

export interface Told {
  incidentId: number;
  hasExplanation: boolean;
  records: MessageRecord[];
}

async function isHeld(tables: Tables, incident: TrackedIncident, now: number): Promise<boolean> {
  const toldAt = incident.lifecycle.isToldOpen ? (incident.lifecycle.toldAt ?? 0) : 0;
  const changes = incident.findings.filter(
    ({ state, isExcused, changedAt }) => state === "open" && !isExcused && changedAt >= toldAt,
  );
  const newsAt = Math.min(...changes.map(({ changedAt }) => changedAt));

  if (Math.abs(now - newsAt) >= PATIENCE_MS[incident.severity]) {
    return false;
  }

  const running = await tables.runs.list({ status: "running" });

  return running.some(
    ({ id, startedAt }) =>
      startedAt >= newsAt - RELATED_RUN_MS || changes.some(({ runId }) => runId === id),
  );
}

async function dueUpdates(
  context: MessageContext,
  tables: Tables,
  now: number,
  { waitedUntil = now, witnessOf }: TellOptions,
): Promise<[TrackedIncident, Update][]> {
  const recent = (await tables.incidents.list({ endedSince: now - OWED_RECOVERY_MS })).map(
    fromIncidentRecord,
  );
  const unsettled = recent.filter(({ lifecycle }) => lifecycle.isOpen || lifecycle.isToldOpen);
  const due: [TrackedIncident, Update][] = [];

  if (unsettled.length === 0 || (await quietUntil(tables, now))) {
    return [];
  }

  for (const incident of await withFindings(tables, unsettled.reverse())) {
    const waits = [witnessOf?.(incident)?.remindMs, repeatMsOf(context, incident)].flatMap(
      (ms) => ms ?? [],
    );
    const update = updateOf(incident, now, waits.length > 0 ? Math.min(...waits) : undefined);
    const mayWait = update === "opened" || update === "worsened";

    if (update && !(mayWait && (await isHeld(tables, incident, Math.max(now, waitedUntil))))) {
      due.push([incident, update]);
    }
  }

  return due;
}

function afterTelling(incident: TrackedIncident, update: Update, now: number): TrackedIncident {
  const { ackedAt, told: before } = incident;
  const hasGrown = update === "worsened" && before?.severity === incident.severity;
  const isGraver = update === "worsened" && before && hasEscalated(incident, before);

  // An explanation says nothing of findings that have joined since.
  const told =
    update === "explained" && before ? { ...before, hasExplanation: true } : toldOf(incident);

  return {
    ...incident,
    lifecycle: markTold(incident.lifecycle, now),
    told: hasGrown ? { ...told, worsenedAt: now } : told,
    ackedAt: isGraver ? undefined : ackedAt,
    snoozedUntil: undefined,
  };
}

/** Queues a message for each incident that has news. Inside a transaction. */
export async function tellIncidents(
  context: MessageContext,
  tables: Tables,
  options: TellOptions = {},
): Promise<Told[]> {
  const now = context.clock.now();
  const told: Told[] = [];

  for (const [incident, update] of await dueUpdates(context, tables, now, options)) {
    const message = await composeIncidentMessage(
      context,
      tables,
      incident,
      update,
      options.witnessOf?.(incident)?.runId,
    );
    const amended = (await options.amend?.(message, incident)) ?? message;

    await saveIncident(tables, afterTelling(incident, update, now));
    await noteOnTimeline(tables, {
      at: now,
      kind: "message",
      text: TOLD[update],
      incidentId: incident.id,
    });

    told.push({
      incidentId: incident.id,
      hasExplanation: incident.explanation !== undefined && !incident.told?.hasExplanation,
      records: await enqueue(context, tables, amended, message.data.run_id),
    });
  }

  return told;
}

/** Tells what has waited long enough: for a model, for a quiet window's end, or for flapping to stop. Gives whether there was any. */
export async function tellOverdue(context: MessageContext, waitedUntil?: number): Promise<boolean> {
  const { store, clock } = context;
  const now = clock.now();
  const due = [
    ...(await dueUpdates(context, store, now, { waitedUntil })),
    ...(await overdueEndings(store, now)),
  ];

  if (due.length > 0) {
    await announce(context, async (notices) => {
      await tellIncidents(context, notices.tables, { waitedUntil });

      for (const { endText, ...key } of await overdueEndings(notices.tables, now)) {
        await notices.end(key, endText);
      }
    });
  }

  return due.length > 0;
}

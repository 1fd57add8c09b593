import type { Tables, TimelineRecord } from "@watch/store";
import { type FindingChange, fromRecord } from "../findings/finding.js";
import { eventsAround } from "../timeline.js";
import type { TrackedIncident } from "./incident.js";
import { SAMPLE_PERIOD_MS } from "./summary.js";

const CHANGE_WORDS: Record<FindingChange["kind"], string> = {
  opened: "Began",
  reopened: "Came back",
  worsened: "Became major",
  resolved: "Resolved",
  excused: "Began in a quiet window or a restart",
  noted: "Noted",
  retired: "No longer watched",
  left: "Goes on by itself",
  snoozed: "Snoozed",
  muted: "Muted",
  unsnoozed: "No longer snoozed",
};

const BEGINNINGS = new Set(["opened", "reopened", "excused"]);

/** Its findings' changes, what was done about it, and what happened around it. Oldest first. */
export async function historyOf(
  tables: Tables,
  { id, startedAt, endedAt }: TrackedIncident,
  now: number,
): Promise<Pick<TimelineRecord, "at" | "host" | "kind" | "text">[]> {
  const changes = (await tables.findingHistory.list({ incidentId: id })).map(
    ({ at, kind, agent, host, key, details }) => {
      const { title, firstSeenAt, sharedSince, facts } = fromRecord({ agent, host, key, details });
      const isRounded =
        firstSeenAt < startedAt &&
        startedAt - firstSeenAt < SAMPLE_PERIOD_MS &&
        facts?.kind === "state";
      const beganAt = sharedSince ?? (isRounded ? startedAt : firstSeenAt);
      const words = CHANGE_WORDS[kind as FindingChange["kind"]] ?? kind;

      return {
        at: BEGINNINGS.has(kind) ? beganAt : at,
        host,
        kind,
        text: `${words}: ${title}`,
      };
    },
  );

  return [
    ...(await eventsAround(tables, startedAt, endedAt ?? now)),
    ...changes,
    ...(await tables.timeline.list({ incidentId: id })),
  ].sort((left, right) => left.at - right.at);
}

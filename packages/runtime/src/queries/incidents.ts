import type { Tables, TimelineRecord } from "@watch/store";
import type {
  Incident,
  IncidentDetail,
  IncidentQuery,
  TimelineEntry,
} from "../contracts/incident.js";
import { type FindingChange, fromRecord } from "../records/findings/finding.js";
import {
  findIncident,
  loadIncidents,
  type TrackedIncident,
} from "../records/incidents/incident.js";
import { recoveringSince, SAMPLE_PERIOD_MS, summarize } from "../records/incidents/summary.js";
import { eventsAround } from "../records/timeline.js";
import type { StoreContext } from "../state/context.js";
import { isoTime } from "../util/text.js";
import { toFinding } from "./findings.js";
import { parseSince } from "./since.js";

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

function timeOrNull(at: number | null | undefined): string | null {
  return typeof at === "number" ? isoTime(at) : null;
}

export function toIncident(incident: TrackedIncident, now: number): Incident {
  const { id, title, severity, startedAt, endedAt, recoveredAt, snoozedUntil = now } = incident;
  const {
    findings,
    cause,
    routes,
    share,
    place,
    suspects = [],
    series,
  } = summarize(incident.findings);
  const isOpen = endedAt === null;

  return {
    ...{ id: String(id), title, severity },
    state: isOpen ? "open" : "resolved",
    started_at: isoTime(startedAt),
    ended_at: timeOrNull(recoveredAt ?? endedAt),
    recovering_since: isOpen ? timeOrNull(recoveringSince(incident.findings)) : null,
    cause: cause ?? null,
    impact: { routes, share: share ?? null },
    place: place ?? null,
    findings: [...new Set([...findings, ...incident.findings])].map(toFinding),
    suspects: suspects.map(({ patch: _patch, ...suspect }) => suspect),
    series,
    explanation: incident.explanation ?? null,
    regression_of: incident.regressionOf ? String(incident.regressionOf.id) : null,
    announced: incident.told !== undefined,
    acked_at: timeOrNull(incident.ackedAt),
    snoozed_until: isOpen && snoozedUntil > now ? isoTime(snoozedUntil) : null,
  };
}

export async function listIncidents(
  { store, clock, project }: StoreContext,
  { all, since }: IncidentQuery = {},
): Promise<Incident[]> {
  const now = clock.now();
  const sinceAt = since === undefined ? 0 : parseSince(since, now, project().settings.timezone);
  const incidents = await loadIncidents(store, all ? sinceAt : undefined);

  return incidents.map((incident) => toIncident(incident, now));
}

function toEntry({
  at,
  host,
  kind,
  text,
}: Omit<TimelineRecord, "incidentId" | "details">): TimelineEntry {
  return { at: isoTime(at), host: host || null, kind, text };
}

export async function listDeploys(
  { store, clock, project }: StoreContext,
  { since = 0 }: Pick<IncidentQuery, "since"> = {},
): Promise<TimelineEntry[]> {
  const events = await store.timeline.list({
    incidentId: null,
    since: parseSince(since, clock.now(), project().settings.timezone),
  });

  return events.filter(({ kind }) => kind === "deploy").map(toEntry);
}

async function timelineOf(
  tables: Tables,
  { id, startedAt, endedAt }: TrackedIncident,
  now: number,
): Promise<TimelineEntry[]> {
  const changes = (await tables.findingHistory.list({ incidentId: id })).map(
    ({ at, kind, agent, host, key, details }) => {
      const { title, firstSeenAt, facts } = fromRecord({ agent, host, key, details });
      const isRounded =
        firstSeenAt < startedAt &&
        startedAt - firstSeenAt < SAMPLE_PERIOD_MS &&
        facts?.kind === "state";
      const beganAt = isRounded ? startedAt : firstSeenAt;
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
  ]
    .sort((left, right) => left.at - right.at)
    .map(toEntry);
}

export async function showIncident(
  { store, clock }: StoreContext,
  id: string | number,
): Promise<IncidentDetail> {
  const incident = await findIncident(store, id);
  const { suspects = [], evidence } = summarize(incident.findings);
  const now = clock.now();

  return {
    ...toIncident(incident, now),
    suspects,
    evidence,
    timeline: await timelineOf(store, incident, now),
  };
}

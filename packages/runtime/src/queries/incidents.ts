import type { TimelineRecord } from "@watch/store";
import type {
  Incident,
  IncidentDetail,
  IncidentQuery,
  TimelineEntry,
} from "../contracts/incident.js";
import { parseSince } from "../project/since.js";
import { historyOf } from "../records/incidents/history.js";
import {
  findIncident,
  loadIncidents,
  type TrackedIncident,
} from "../records/incidents/incident.js";
import { recoveringSince, summarize } from "../records/incidents/summary.js";
import type { StoreContext } from "../state/context.js";
import { isoTime } from "../util/text.js";
import { toFinding } from "./findings.js";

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
    timeline: (await historyOf(store, incident, now)).map(toEntry),
  };
}

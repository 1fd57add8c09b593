import { idOf } from "../../records/findings/finding.js";
import { historyOf } from "../../records/incidents/history.js";
import {
  fromIncidentRecord,
  type TrackedIncident,
  withFindings,
} from "../../records/incidents/incident.js";
import { summarize } from "../../records/incidents/summary.js";
import { describeDuration, describeImpact } from "../../records/paging/incident-text.js";
import { eventsAround } from "../../records/timeline.js";
import { DAY_MS } from "../../util/clock.js";
import type { Section } from "./layout.js";
import { indented, type Subject } from "./subject.js";

const MAX_EXPLANATION_CHARS = 600;
const PRECEDENT_AGE_MS = 90 * DAY_MS;
const MAX_PRECEDENTS_SEARCHED = 50;
const MAX_REMEDIES = 3;

function describeIncident(incident: TrackedIncident, { timeOf }: Subject): string {
  const { id, severity, title, startedAt, endedAt, recoveredAt, explanation } = incident;
  const summary = summarize(incident.findings);
  const end = recoveredAt ?? endedAt;

  const facts = [
    `began at ${timeOf(startedAt)}`,
    end === null ? "still open" : `ended after ${describeDuration(end - startedAt)}`,
    describeImpact(summary),
    summary.place && `in ${summary.place}`,
  ];

  return [
    `Incident ${id} (${severity}): ${title}`,
    `  It ${facts.filter(Boolean).join("; ")}.`,
    `  Its findings: ${summary.findings
      .slice(0, 5)
      .map(({ key }) => key)
      .join(", ")}`,
    explanation && indented(`Explained as: ${explanation}`, MAX_EXPLANATION_CHARS),
  ]
    .filter(Boolean)
    .join("\n");
}

export async function describeIncidents(subject: Subject): Promise<Section[]> {
  const { incidents, tables, timeOf, run } = subject;
  const [gravest] = incidents;
  const history = gravest ? await historyOf(tables, gravest, run.now()) : [];

  return [
    {
      heading: run.incidentId ? "The question is about this incident:" : "Incidents:",
      source: "incident",
      items: incidents.map((incident) => describeIncident(incident, subject)),
      noun: "incident",
      weight: 2,
    },
    {
      heading: `Timeline of incident ${gravest?.id}:`,
      source: "timeline",
      items: history.map(({ at, text }) => `${timeOf(at)} ${text}`),
      noun: "later event",
    },
  ];
}

/** The latest that ended before it began and had one of its findings, or else its kind of cause. */
async function findPrecedent(
  incident: TrackedIncident,
  { tables }: Subject,
): Promise<TrackedIncident | undefined> {
  const records = await tables.incidents.list({
    endedSince: incident.startedAt - PRECEDENT_AGE_MS,
  });
  const ended = records.filter(({ id, endedAt }) => id < incident.id && endedAt !== null);
  const earlier = await withFindings(
    tables,
    ended.slice(0, MAX_PRECEDENTS_SEARCHED).map(fromIncidentRecord),
  );

  const own = new Set(incident.findings.map(idOf));
  const { topic } = summarize(incident.findings);

  return (
    earlier.find(({ findings }) => findings.some((finding) => own.has(idOf(finding)))) ??
    earlier.find(({ findings }) => topic && summarize(findings).topic === topic)
  );
}

export async function describePrecedent(subject: Subject): Promise<Section[]> {
  const { incidents, tables, timeOf } = subject;
  const like = incidents[0] && (await findPrecedent(incidents[0], subject));

  if (!like) {
    return [];
  }

  const events = await eventsAround(tables, like.startedAt, like.endedAt ?? like.startedAt);
  const remedies = events
    .filter(({ at }) => at > like.startedAt)
    .slice(-MAX_REMEDIES)
    .map(({ at, text }) => `  Before it ended, at ${timeOf(at)}: ${text}`);
  const reasons = like.findings.flatMap(({ reason }) => (reason ? `  Closed with: ${reason}` : []));

  return [
    {
      heading: "How a like incident ended before:",
      source: "incident",
      items: [describeIncident(like, subject), ...remedies, ...reasons],
    },
  ];
}

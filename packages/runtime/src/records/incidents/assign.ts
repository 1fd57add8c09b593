import type { Tables } from "@watch/store";
import { idOf, type TrackedFinding } from "../findings/finding.js";
import { begin, markTold } from "../lifecycle.js";
import { diagnose } from "./diagnose.js";
import { chooseIncident } from "./grouping.js";
import {
  addIncident,
  fromIncidentRecord,
  loadIncidents,
  saveIncident,
  type TrackedIncident,
  withFindings,
} from "./incident.js";
import { byLikelihood } from "./likeliest-cause.js";
import { toldOf } from "./news.js";
import { sharedSinceOf } from "./overlap.js";

/** Titles are compared by their first words, since figures and times follow those. */
function hasLed(
  finding: TrackedFinding,
  { told, title }: Pick<TrackedIncident, "told" | "title">,
): boolean {
  const own = diagnose(finding);
  const [opening, ownOpening] = [title, own.title].map((text) => text.split(/\d/, 1)[0]);
  const isSameMatter = own.topic ? own.topic === told?.topic : opening === ownOpening;

  return told !== undefined && told.cause === own.cause && isSameMatter;
}

/** A finding that returns carries on its last incident's flapping, and is a regression of it. */
async function startIncident(tables: Tables, finding: TrackedFinding): Promise<TrackedIncident> {
  const { title, severity, firstSeenAt, openedAt, incidentId } = finding;
  const record = incidentId === undefined ? undefined : await tables.incidents.get(incidentId);
  const last = record && fromIncidentRecord(record);
  const ended = last?.lifecycle.isOpen || finding.isExcused ? undefined : last;
  const lifecycle = begin(ended?.lifecycle, openedAt);

  // The owner has not heard that it ended, so it goes on.
  if (ended && lifecycle.isToldOpen) {
    const reopened = { ...ended, lifecycle, endedAt: null, recoveredAt: undefined };

    return (await withFindings(tables, [reopened]))[0] as TrackedIncident;
  }

  // What was only a symptom there does not bring that incident's cause back.
  const regressionOf =
    ended?.recoveredAt && hasLed(finding, ended)
      ? { id: ended.id, endedAt: ended.recoveredAt }
      : undefined;
  const incident = await addIncident(tables, {
    title,
    severity,
    startedAt: firstSeenAt,
    endedAt: null,
    lifecycle,
    regressionOf,
  });

  return { ...incident, findings: [] };
}

function join(incident: TrackedIncident, finding: TrackedFinding): void {
  const others = incident.findings.filter((other) => idOf(other) !== idOf(finding));

  // While all of it was excused, it had not begun for the owner.
  if (!finding.isExcused && !incident.told && others.every(({ isExcused }) => isExcused)) {
    incident.lifecycle = { ...incident.lifecycle, changedAt: finding.openedAt };
  }

  incident.findings = [...others, { ...finding, incidentId: incident.id }];
  incident.severity = finding.severity === "major" ? "major" : incident.severity;
}

type Membership = Pick<TrackedFinding, "incidentId" | "sharedSince">;

/**
 * Finds each finding an incident, or starts one, and gives that by the finding's id.
 * With `toldAt`, the owner knows these findings already, and hears nothing of a new incident.
 */
export async function assignIncidents(
  tables: Tables,
  findings: readonly TrackedFinding[],
  toldAt?: number,
): Promise<Map<string, Membership>> {
  const open = findings.length > 0 ? await loadIncidents(tables) : [];
  const assigned = new Map<string, Membership>();

  // Causes go first, so that their symptoms find them.
  for (const finding of new Set([...byLikelihood(findings), ...findings])) {
    const chosen = chooseIncident(open, finding);
    const incident = chosen ?? (await startIncident(tables, finding));
    const sharedSince = await sharedSinceOf(tables, finding, incident);

    join(incident, { ...finding, sharedSince });

    if (toldAt !== undefined && (!chosen || incident.told)) {
      incident.lifecycle = markTold(incident.lifecycle, toldAt);
      incident.told = toldOf(incident);
    }

    if (!chosen) {
      open.unshift(incident);
    }

    await saveIncident(tables, incident);
    assigned.set(idOf(finding), { incidentId: incident.id, sharedSince });
  }

  return assigned;
}

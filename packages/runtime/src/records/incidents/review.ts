import type { Tables } from "@watch/store";
import { MINUTE_MS } from "../../util/clock.js";
import {
  appendHistory,
  type FindingChange,
  idOf,
  isActive,
  isStanding,
  saveChanges,
  saveFinding,
  type TrackedFinding,
} from "../findings/finding.js";
import { resolved } from "../findings/resolve.js";
import { end, markTold } from "../lifecycle.js";
import { assignIncidents } from "./assign.js";
import { loadIncidents, saveIncident, type TrackedIncident } from "./incident.js";
import { handOverSymptoms, isHidden } from "./overlap.js";
import { endOf, summarize } from "./summary.js";

/** What is still going on this long after its cause was resolved is a problem of its own. */
const AFTERMATH_MS = 15 * MINUTE_MS;

/** Puts findings that the owner has heard of, and that have no incident, into one. */
export async function adoptFindings(
  tables: Tables,
  findings: readonly TrackedFinding[],
  now: number,
): Promise<TrackedFinding[]> {
  const loose = findings.map((finding) => ({ ...finding, incidentId: undefined }));
  const assigned = await assignIncidents(tables, loose, now);
  const adopted = loose.map((finding) => ({ ...finding, ...assigned.get(idOf(finding)) }));

  for (const finding of adopted) {
    await saveFinding(tables, finding);
    await appendHistory(tables, [{ kind: "opened", finding }], finding.openedAt);
  }

  return adopted;
}

/** A cause that only a log shows is over once it has stopped and requests are measured to succeed again. */
function isMeasuredOver([lead, ...others]: readonly TrackedFinding[]): boolean {
  const isState = ({ facts }: TrackedFinding): boolean => facts?.kind === "state";
  const measures =
    lead && isState(lead)
      ? [lead]
      : others.filter((other) => isState(other) && other.facts?.cause === "failing_requests");

  // One that was retired, or has left for another incident, measured no end.
  return (
    lead?.cleanSince !== undefined &&
    measures.every(({ state }) => state === "resolved") &&
    measures.some(({ cleanSince }) => cleanSince !== undefined)
  );
}

/** Once the cause is measured to be over, its errors need only one clean look of their own. */
function aftermathOf({ findings }: TrackedIncident): TrackedFinding[] {
  const isCauseOver = isMeasuredOver(summarize(findings).findings);

  return findings.filter(
    (finding) =>
      isCauseOver &&
      isStanding(finding) &&
      finding.facts?.kind === "event" &&
      finding.cleanSince !== undefined,
  );
}

/**
 * It ends with its cause and its major findings. It does not wait for a minor one that began with
 * it, for one that has long outlived the cause, or for a model, which may not be asked for a day.
 */
function isOver({ findings }: TrackedIncident, now: number): boolean {
  const { findings: speaking } = summarize(findings);
  const [lead] = speaking;
  const hadMajor = speaking.some(({ severity }) => severity === "major");
  const isCauseLongOver = lead?.state === "resolved" && now - lead.changedAt >= AFTERMATH_MS;

  const counts = (finding: TrackedFinding): boolean =>
    (!hadMajor || finding.severity === "major") &&
    (finding.source === "probe" || lead?.source === "model") &&
    !(isCauseLongOver && isActive(finding));

  return !findings.some((finding) => isStanding(finding) && (finding === lead || counts(finding)));
}

async function close(tables: Tables, incident: TrackedIncident, now: number): Promise<void> {
  const history = await tables.findingHistory.list({ incidentId: incident.id });
  const lastKinds = new Map(history.map((event) => [idOf(event), event.kind]));

  const recovered = summarize(incident.findings).findings.filter(
    (finding) =>
      finding.state === "resolved" &&
      ["resolved", "excused"].includes(lastKinds.get(idOf(finding)) ?? ""),
  );

  const recoveredAt =
    recovered.length > 0 ? Math.max(incident.startedAt, endOf(recovered)) : undefined;
  const lifecycle = end(incident.lifecycle, now);
  const left = incident.findings.filter(({ state }) => state !== "resolved");

  // What was only muted, or is no longer watched, has not recovered.
  await saveIncident(tables, {
    ...incident,
    endedAt: now,
    recoveredAt,
    lifecycle: recoveredAt ? lifecycle : markTold(lifecycle, now),
  });
  await appendHistory(
    tables,
    left.map((finding) => ({ kind: "left", finding })),
    now,
  );

  // The model is woken to close its own.
  await adoptFindings(
    tables,
    left
      .filter(isStanding)
      .map((finding) => ({ ...finding, isNew: finding.isNew || finding.source === "model" })),
    now,
  );

  for (const muted of left.filter((finding) => !isStanding(finding))) {
    await saveFinding(tables, { ...muted, incidentId: undefined });
  }
}

async function review(tables: Tables, before: TrackedIncident, now: number): Promise<void> {
  const changes = aftermathOf(before).map(
    (finding): FindingChange => ({ kind: "resolved", finding: resolved(finding, now) }),
  );
  const findings = before.findings.map(
    (finding) =>
      changes.find((change) => idOf(change.finding) === idOf(finding))?.finding ?? finding,
  );
  const summary = summarize(findings);

  const incident: TrackedIncident = {
    ...before,
    findings,
    title: summary.title,
    severity: before.told?.severity === "major" ? "major" : summary.severity,
    startedAt: before.told ? Math.min(before.startedAt, summary.startedAt) : summary.startedAt,
  };

  await saveChanges(tables, changes, now);

  const hasEnded =
    isOver(incident, now) &&
    (isMeasuredOver(summary.findings) || !(await isHidden(tables, summary.findings[0])));

  if (hasEnded) {
    await close(tables, incident, now);
  } else if (
    (["title", "severity", "startedAt"] as const).some((field) => incident[field] !== before[field])
  ) {
    await saveIncident(tables, incident);
  }
}

/** Brings each open incident into line with its findings, and ends those that are over. */
export async function reviewIncidents(tables: Tables, now: number): Promise<void> {
  const loaded = await loadIncidents(tables);
  const open = (await handOverSymptoms(tables, loaded, now)) ? await loadIncidents(tables) : loaded;

  // Newest first, so that an outage ends before what it hid is judged.
  for (const incident of open) {
    await review(tables, incident, now);
  }
}

import type { Tables } from "@watch/store";
import {
  appendHistory,
  isActive,
  isStanding,
  loadUnresolvedFindings,
  saveChanges,
  type TrackedFinding,
} from "../findings/finding.js";
import { diagnose, isMajorOutage } from "./diagnose.js";
import type { TrackedIncident } from "./incident.js";
import { byLikelihood, explains, isSymptom } from "./likeliest-cause.js";
import { SAMPLE_PERIOD_MS } from "./summary.js";

// Two faults at once share their symptoms: the same requests fail for either.

function isNear(at: number, otherAt: number): boolean {
  return Math.abs(at - otherAt) <= 2 * SAMPLE_PERIOD_MS;
}

/** From when a symptom belongs to the incident that it joins, if it began with an earlier one. */
export async function sharedSinceOf(
  tables: Tables,
  finding: TrackedFinding,
  { id, startedAt }: TrackedIncident,
): Promise<number | undefined> {
  const { firstSeenAt } = finding;

  if (!isSymptom(diagnose(finding)) || startedAt - firstSeenAt < SAMPLE_PERIOD_MS) {
    return undefined;
  }

  const others = await tables.incidents.list({ endedSince: firstSeenAt });
  const isShared = others.some((other) => other.id !== id && isNear(other.startedAt, firstSeenAt));

  return isShared ? startedAt : undefined;
}

/** An application that is down logs none of its errors, so their end is no recovery. */
function isHiddenBy(error: TrackedFinding, other: TrackedFinding): boolean {
  return (
    error.facts?.kind === "event" &&
    other.incidentId !== error.incidentId &&
    isStanding(other) &&
    isMajorOutage(other) &&
    other.firstSeenAt >= error.lastSeenAt &&
    isNear(other.firstSeenAt, error.lastSeenAt)
  );
}

/** A cause that came after `lead` had stopped, or the one that a shared symptom began with. */
function isHeir(other: TrackedFinding, symptom: TrackedFinding, lead: TrackedFinding): boolean {
  const isLater = other.firstSeenAt > lead.lastSeenAt && symptom.lastSeenAt >= other.firstSeenAt;
  const isOrigin =
    symptom.sharedSince !== undefined && isNear(other.firstSeenAt, symptom.firstSeenAt);

  return (
    isActive(other) &&
    (isLater || isOrigin) &&
    !isSymptom(diagnose(other)) &&
    explains(diagnose(other), diagnose(symptom)) &&
    !isHiddenBy(lead, other)
  );
}

/** Gives each symptom that outlives its cause to another incident that explains it. True if any moved. */
export async function handOverSymptoms(
  tables: Tables,
  open: readonly TrackedIncident[],
  now: number,
): Promise<boolean> {
  const leads = open.flatMap(({ findings }) => byLikelihood(findings).slice(0, 1));
  let hasMoved = false;

  for (const lead of leads.filter((finding) => !isActive(finding))) {
    const { findings = [] } = open.find(({ id }) => id === lead.incidentId) ?? {};

    for (const symptom of findings.filter((one) => isActive(one) && isSymptom(diagnose(one)))) {
      const heir = leads.find((other) => isHeir(other, symptom, lead));

      if (heir) {
        const moved = { ...symptom, incidentId: heir.incidentId, sharedSince: heir.firstSeenAt };

        await appendHistory(tables, [{ kind: "left", finding: symptom }], now);
        await saveChanges(tables, [{ kind: "opened", finding: moved }], now);
        hasMoved = true;
      }
    }
  }

  return hasMoved;
}

/** Whether the cause of an incident fell silent with an outage that still goes on. */
export async function isHidden(tables: Tables, lead: TrackedFinding | undefined): Promise<boolean> {
  return (
    lead !== undefined &&
    (await loadUnresolvedFindings(tables)).some((other) => isHiddenBy(lead, other))
  );
}

import type { Tables } from "@watch/store";
import { advanceFindings } from "../findings/advance.js";
import {
  appendHistory,
  type FindingChange,
  idOf,
  isStanding,
  loadFindings,
  saveFinding,
  type TrackedFinding,
} from "../findings/finding.js";
import { inheritFormerKeys } from "../findings/former-keys.js";
import type { Observation } from "../findings/observation.js";
import { assignIncidents } from "./assign.js";
import { adoptFindings, reviewIncidents } from "./review.js";

export interface Recorded {
  /** All of the agent's. */
  findings: TrackedFinding[];
  changes: FindingChange[];
}

const OPENINGS = new Set(["opened", "reopened", "excused", "snoozed"]);

/** The agent's findings under their present keys, each open one in an incident. */
async function loadKnown(
  tables: Tables,
  { owner, sightings, now }: Observation,
): Promise<TrackedFinding[]> {
  const { known, replaced } = inheritFormerKeys(await loadFindings(tables, owner), sightings);
  const isLoose = (finding: TrackedFinding): boolean =>
    isStanding(finding) && finding.incidentId === undefined;

  for (const finding of replaced) {
    await tables.findings.delete(finding);
  }

  return [
    ...known.filter((finding) => !isLoose(finding)),
    ...(await adoptFindings(tables, known.filter(isLoose), now)),
  ];
}

/** Stores what an observation means for findings, their history and incidents. Inside a transaction. */
export async function recordObservation(
  tables: Tables,
  observation: Observation,
): Promise<Recorded> {
  const { owner, now } = observation;
  const known = await loadKnown(tables, observation);
  const unchanged = new Set(known);
  const advanced = advanceFindings(known, observation);

  const opened = new Set(
    advanced.changes.filter(({ kind }) => OPENINGS.has(kind)).map(({ finding }) => finding),
  );
  const followed = advanced.findings.filter(
    (finding) => !unchanged.has(finding) && !opened.has(finding),
  );
  const ongoing = advanced.changes.filter(({ finding }) => !opened.has(finding));

  // What has stopped is stored first, so that a new problem does not join it.
  for (const finding of followed) {
    await saveFinding(tables, finding);
  }

  await appendHistory(tables, ongoing, now);

  const assigned = await assignIncidents(
    tables,
    [...opened].map((finding) => ({ ...finding, state: "open" })),
  );

  const openings = advanced.changes
    .filter(({ finding }) => opened.has(finding))
    .map(({ kind, finding }) => ({
      kind,
      finding: { ...finding, ...assigned.get(idOf(finding)) },
    }));

  for (const { finding } of openings) {
    await saveFinding(tables, finding);
  }

  await appendHistory(tables, openings, now);

  if (followed.length + openings.length === 0) {
    return { findings: known, changes: [] };
  }

  await reviewIncidents(tables, now);

  return { findings: await loadFindings(tables, owner), changes: [...openings, ...ongoing] };
}

import type { IncidentRecord, Tables } from "@watch/store";
import { z } from "zod";
import { WatchError } from "../../contracts/watch-error.js";
import { parseStored } from "../../state/state-table.js";
import {
  causeSchema,
  fromRecord,
  idOf,
  isStanding,
  loadUnresolvedFindings,
  severitySchema,
  type TrackedFinding,
} from "../findings/finding.js";
import { lifecycleSchema } from "../lifecycle.js";

/** What the owner last heard, so that news is whatever differs from it. */
const toldSchema = z.object({
  severity: severitySchema,
  cause: causeSchema.optional(),
  topic: z.string().optional(),
  share: z.number().optional(),
  /** The agent and key of each finding. The same one on a further host is no news. */
  findings: z.array(z.string()),
  hasExplanation: z.boolean(),
  /** When it was last told to have got worse. */
  worsenedAt: z.number().optional(),
});

const incidentSchema = z.object({
  id: z.number(),
  title: z.string(),
  severity: severitySchema,
  startedAt: z.number(),
  /** When Watch was sure that it is over. */
  endedAt: z.number().nullable(),
  /** When the trouble stopped. Absent if its findings were only muted or retired. */
  recoveredAt: z.number().optional(),
  lifecycle: lifecycleSchema,
  told: toldSchema.optional(),
  explanation: z.string().optional(),
  regressionOf: z.object({ id: z.number(), endedAt: z.number() }).optional(),
  ackedAt: z.number().optional(),
  snoozedUntil: z.number().optional(),
});

export type StoredIncident = z.infer<typeof incidentSchema>;

export interface TrackedIncident extends StoredIncident {
  /** Those that are resolved or have left are as their history last shows them. */
  findings: TrackedFinding[];
}

function toColumns({
  title,
  severity,
  startedAt,
  endedAt,
  ...rest
}: Omit<StoredIncident, "id">): Omit<IncidentRecord, "id"> {
  const details = { ...rest, id: undefined, findings: undefined };

  return { title, severity, startedAt, endedAt, details };
}

export function fromIncidentRecord({ details, ...columns }: IncidentRecord): StoredIncident {
  return parseStored(incidentSchema, Object.assign({}, details, columns), `incident ${columns.id}`);
}

export async function addIncident(
  tables: Tables,
  incident: Omit<StoredIncident, "id">,
): Promise<StoredIncident> {
  return fromIncidentRecord(await tables.incidents.add(toColumns(incident)));
}

export function saveIncident(tables: Tables, incident: StoredIncident): Promise<void> {
  return tables.incidents.update({ id: incident.id, ...toColumns(incident) });
}

/** Membership is in the findings and their history, whose hosts a copy of the store can rename. */
export async function withFindings(
  tables: Tables,
  incidents: readonly StoredIncident[],
): Promise<TrackedIncident[]> {
  const unresolved = incidents.length > 0 ? await loadUnresolvedFindings(tables) : [];
  const tracked: TrackedIncident[] = [];

  for (const incident of incidents) {
    const history = await tables.findingHistory.list({ incidentId: incident.id });
    const past = history.map(({ agent, host, key, details }) =>
      fromRecord({ agent, host, key, details }),
    );
    const present = unresolved.filter(({ incidentId }) => incidentId === incident.id);

    // One that is no longer stored under this incident cannot keep it open.
    const gone = past.map((finding) =>
      incident.endedAt === null ? { ...finding, state: "resolved" as const } : finding,
    );
    const byId = new Map([...gone, ...present].map((finding) => [idOf(finding), finding]));

    const findings = [...byId.values()];
    const renamed = new Set(
      findings.flatMap(({ formerKey, ...heir }) =>
        formerKey ? idOf({ ...heir, key: formerKey }) : [],
      ),
    );

    tracked.push({
      ...incident,
      findings: findings.filter((finding) => isStanding(finding) || !renamed.has(idOf(finding))),
    });
  }

  return tracked;
}

/** Newest first: the open ones, and those that ended since a time. */
export async function loadIncidents(
  tables: Tables,
  endedSince?: number,
): Promise<TrackedIncident[]> {
  return withFindings(
    tables,
    (await tables.incidents.list({ endedSince })).map(fromIncidentRecord),
  );
}

/** Takes an id as the owner may type it: `12` or `#12`. */
export async function findIncident(tables: Tables, id: string | number): Promise<TrackedIncident> {
  const digits = /^#?(\d{1,15})$/.exec(String(id).trim())?.[1];
  const record = digits && (await tables.incidents.get(Number(digits)));
  const [incident] = await withFindings(tables, record ? [fromIncidentRecord(record)] : []);

  if (!incident) {
    throw new WatchError("usage", `There is no incident "${id}". See \`watchd incidents --all\`.`);
  }

  return incident;
}

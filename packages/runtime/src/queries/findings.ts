import type { Tables } from "@watch/store";
import type { Finding } from "../contracts/overview.js";
import {
  fromRecord,
  type TrackedFinding,
  UNRESOLVED,
  worstFirst,
} from "../records/findings/finding.js";
import { isoTime } from "../util/text.js";

export function toFinding(finding: TrackedFinding): Finding {
  const { agent, host, key, title, severity, state, detail, source, snoozedUntil, incidentId } =
    finding;

  return {
    ...{ agent, host, key, title, severity, state, detail, source },
    check: finding.check ?? null,
    count: finding.count ?? null,
    opened_at: isoTime(finding.openedAt),
    first_seen_at: isoTime(finding.firstSeenAt),
    last_seen_at: isoTime(finding.lastSeenAt),
    resolved_at: state === "resolved" ? isoTime(finding.changedAt) : null,
    snoozed_until: typeof snoozedUntil === "number" ? isoTime(snoozedUntil) : null,
    run_id: finding.runId,
    incident_id: incidentId === undefined ? null : String(incidentId),
  };
}

export async function listFindings(
  tables: Tables,
  { agent, all = false }: { agent?: string; all?: boolean } = {},
): Promise<Finding[]> {
  const records = await tables.findings.list({ agent, states: all ? undefined : UNRESOLVED });

  return records.map(fromRecord).map(toFinding).sort(worstFirst);
}

import type { FindingRecord, Tables } from "@watch/store";
import type { Finding } from "../contracts/overview.js";
import { fromRecord, UNRESOLVED, worstFirst } from "../records/findings/finding.js";
import { isoTime } from "../util/text.js";

export function toFinding(record: FindingRecord): Finding {
  const finding = fromRecord(record);
  const { snoozedUntil } = finding;

  return {
    agent: record.agent,
    host: record.host,
    key: finding.key,
    title: finding.title,
    severity: finding.severity,
    state: finding.state,
    detail: finding.detail,
    source: finding.source,
    opened_at: isoTime(finding.openedAt),
    last_seen_at: isoTime(finding.lastSeenAt),
    snoozed_until: typeof snoozedUntil === "number" ? isoTime(snoozedUntil) : null,
    run_id: finding.runId,
  };
}

export async function listFindings(
  tables: Tables,
  { agent, all = false }: { agent?: string; all?: boolean } = {},
): Promise<Finding[]> {
  const records = await tables.findings.list({ agent, states: all ? undefined : UNRESOLVED });

  return records.map(toFinding).sort(worstFirst);
}

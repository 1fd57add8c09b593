import type { FindingKey } from "./findings.js";

/** One change of a finding. */
export interface FindingEvent extends FindingKey {
  at: number;
  kind: string;
  incidentId: number | null;
  details: unknown;
}

export interface FindingHistoryTable {
  append(events: readonly FindingEvent[]): Promise<void>;
  /** In the order in which they were appended. */
  list(filter: Partial<FindingKey> & { incidentId?: number }): Promise<FindingEvent[]>;
  /** Deletes those before a time, unless their incident is still stored. */
  deleteBefore(at: number): Promise<void>;
}

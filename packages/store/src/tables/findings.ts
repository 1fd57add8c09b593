export interface FindingKey {
  agent: string;
  host: string;
  key: string;
}

export interface FindingRecord extends FindingKey {
  title: string;
  severity: string;
  state: string;
  changedAt: number;
  details: unknown;
}

export interface FindingFilter {
  agent?: string;
  host?: string;
  key?: string;
  states?: readonly string[];
}

export interface FindingTable {
  /** Inserts, or replaces the finding with the same agent, host and key. */
  put(finding: FindingRecord): Promise<void>;
  /** Last changed first, then by agent, host and key. */
  list(filter?: FindingFilter): Promise<FindingRecord[]>;
  delete(finding: FindingKey): Promise<void>;
  /** Deletes those in a state that last changed before a time. */
  deleteBefore(state: string, at: number): Promise<void>;
}

/** Something that happened: a deploy, a restart, an owner's acknowledgement. */
export interface TimelineRecord {
  host: string;
  at: number;
  kind: string;
  text: string;
  /** Null for what belongs to no single incident. */
  incidentId: number | null;
  details: unknown;
}

export interface TimelineTable {
  append(entries: readonly TimelineRecord[]): Promise<void>;
  /** Oldest first. Both ends count. `incidentId: null` gives those that belong to no incident. */
  list(filter: {
    incidentId?: number | null;
    since?: number;
    until?: number;
  }): Promise<TimelineRecord[]>;
  /** Deletes those before a time, unless their incident is still stored. */
  deleteBefore(at: number): Promise<void>;
}

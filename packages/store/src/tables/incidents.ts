export interface NewIncident {
  title: string;
  severity: string;
  startedAt: number;
  /** Null while it is open. */
  endedAt: number | null;
  details: unknown;
}

export interface IncidentRecord extends NewIncident {
  /** Counts from 1, and is never reused. */
  id: number;
}

export interface IncidentTable {
  add(incident: NewIncident): Promise<IncidentRecord>;
  update(incident: IncidentRecord): Promise<void>;
  get(id: number): Promise<IncidentRecord | undefined>;
  /** Newest first: the open ones, and those that ended at or after `endedSince`, if it is given. */
  list(filter?: { endedSince?: number }): Promise<IncidentRecord[]>;
  deleteEndedBefore(at: number): Promise<void>;
}

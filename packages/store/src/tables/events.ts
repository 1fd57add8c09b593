export interface EventRecord {
  runId: string;
  /** Counts the run's events from 1. */
  sequence: number;
  at: number;
  body: unknown;
}

export interface EventTable {
  /** An event that is already stored is skipped. */
  append(events: readonly EventRecord[]): Promise<void>;
  list(runId: string, afterSequence?: number): Promise<EventRecord[]>;
  /** Gives how many were deleted. */
  deleteBefore(at: number): Promise<number>;
}

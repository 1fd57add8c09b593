export interface RatingRecord {
  runId: string;
  value: string;
  source: string;
  note: string | null;
  at: number;
}

export interface RatingTable {
  /** Also makes it the run's `rating`, and clears the run's `awaitsRating`. */
  append(rating: RatingRecord): Promise<void>;
  /** In the order of appending. */
  list(runId: string): Promise<RatingRecord[]>;
}

export interface SeriesKey {
  agent: string;
  host: string;
  name: string;
}

export interface SeriesRecord extends SeriesKey {
  /** The time of the latest point. */
  at: number;
  details: unknown;
  baseline: unknown;
  /** The large part of the baseline. It has its own row, since it seldom changes. */
  week: string | null;
}

/** Times are kept to the second, values to 6 digits, hourly means to 4 and the range to 3. */
export interface SeriesPoint {
  at: number;
  value: number;
  /** The usual range at that time, if it was known. */
  low: number | null;
  high: number | null;
}

/**
 * Three hours of points, or a day of hourly means. A row for each point would cost many times the
 * space. A point is `time,value,low,high;`, so that adding one is appending text.
 */
export interface SeriesChunk extends SeriesKey {
  spanMs: number;
  startAt: number;
  points: string;
}

/** Points are kept as they came for two days. After that, each hour keeps its means. */
export interface SeriesTable {
  /** Inserts or replaces each series, and adds its new points. A null `week` stays as it was. */
  put(series: readonly (SeriesRecord & { points: readonly SeriesPoint[] })[]): Promise<void>;
  /** By name, then agent and host. */
  list(filter?: Partial<SeriesKey>): Promise<SeriesRecord[]>;
  /** Oldest first, both ends included. */
  points(key: SeriesKey, since: number, until: number): Promise<SeriesPoint[]>;
  /** Turns the points of whole days that are two days before `now` into hourly means. */
  rollUp(now: number): Promise<void>;
  /** Deletes points from days before that time, and the series that have had none since. */
  deleteBefore(at: number): Promise<void>;
}

/** One series, as of its latest sample. */
export interface Signal {
  name: string;
  /** For people: `GET /search: median latency`. */
  label: string;
  unit: "count" | "percent" | "ms" | "seconds" | "bytes" | "per_minute" | null;
  agent: string;
  host: string;
  at: string;
  value: number;
  /** The usual range at that time. Null while the series has too few samples. */
  low: number | null;
  high: number | null;
  unusual: boolean;
}

export interface SignalPoint extends Pick<Signal, "value" | "low" | "high"> {
  /** Epoch milliseconds. */
  at: number;
}

export interface SignalHistory extends Signal {
  /** Oldest first. */
  points: SignalPoint[];
}

export interface SignalQuery {
  name?: string;
  agent?: string;
  host?: string;
}

export interface SignalHistoryQuery extends Omit<SignalQuery, "name"> {
  /** A duration such as `6h`, a time as for `incidents`, or epoch milliseconds. Default: the last 24 hours. */
  since?: string | number;
  until?: string | number;
  /** Thins it to at most this many, each the mean of its span. Default: 300. */
  points?: number;
}

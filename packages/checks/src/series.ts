/** One measurement. */
export interface Sample {
  /** The series: `disk:/`, `url:https://shop.example.com/:latency`. */
  name: string;
  value: number;
  unit?: "count" | "percent" | "ms" | "bytes";
  /** Epoch milliseconds. Default: the time of the look. */
  at?: number;
}

/** What is usual for each series. Whoever runs the checks keeps it between looks. */
export interface Series {
  /** Judges a sample against its series' past, and learns from it. */
  observe(sample: Sample): { unusual: boolean; low?: number; high?: number };
}

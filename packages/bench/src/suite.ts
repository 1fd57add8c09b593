/** One measured result, printed as a row. */
export interface Figure {
  name: string;
  /** The measurement, with its unit and its peer's measurement. */
  measured: string;
  target?: { text: string; met: boolean };
}

export interface SuiteOptions {
  /** A folder of Loghub samples, for grouping accuracy. */
  loghubDir?: string;
  /** A folder of series from the Numenta Anomaly Benchmark. */
  seriesDir?: string;
  /** A built checkout of an earlier release, to compare with. */
  earlierDir?: string;
  /** A new, empty folder, removed when the suite ends. */
  scratchDir(): string;
}

/** Each folder under `suites/` has an `index.ts` whose default export is a suite. */
export type Suite = (options: SuiteOptions) => AsyncIterable<Figure>;

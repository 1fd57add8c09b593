import { type Baseline, createBaseline, type Judgement, type Usual } from "@watch/signals";

export type { Judgement };

/** One measurement. */
export interface Sample {
  /** The series: `disk:/`, `url:https://shop.example.com/:latency`. */
  name: string;
  value: number;
  unit?: "count" | "percent" | "ms" | "seconds" | "bytes" | "per_minute";
  /** What to call it, where the name does not say. */
  label?: string;
  /** Epoch milliseconds. Default: the time of the look. */
  at?: number;
}

/** What is usual for each series. Whoever runs the checks keeps it between looks. */
export interface Series {
  /** Judges a sample against its series' past, and learns from it. */
  observe(sample: Sample): Judgement;
  /** What is usual at a time. It learns nothing. */
  usual(name: string, at: number): Usual;
  has(name: string): boolean;
  /** Says that the series' unusual samples are a fault, and so no guide to what is harmless. */
  markFault(name: string): void;
}

/** A series that got samples, with what is to be saved. */
export interface ObservedSeries extends Pick<Sample, "name" | "unit" | "label"> {
  baseline: Baseline;
  /** Oldest first. The range is null while nothing was known. */
  points: { at: number; value: number; low: number | null; high: number | null }[];
  isUnusual: boolean;
}

/** A steady share is out of its range at the least change, which is not worth a mark. */
const MIN_MARKED_PERCENT = 2;

/** The series of one look. */
export class SeriesLog implements Series {
  readonly observed = new Map<string, ObservedSeries>();
  readonly #baselines = new Map<string, Baseline>();

  /** `saved` holds each baseline's JSON, by the name of its series. */
  constructor(
    private readonly now: number,
    private readonly saved: ReadonlyMap<string, unknown> = new Map(),
  ) {}

  observe({ name, value, unit, label, at = this.now }: Sample): Judgement {
    const baseline = this.#baselineOf(name);
    const judgement = baseline.observe({ at, value });
    const { low, high } = judgement.basis === "none" ? { low: null, high: null } : judgement;
    const points = this.observed.get(name)?.points ?? [];
    const isSlight =
      unit === "percent" && Math.abs(value - judgement.expected) < MIN_MARKED_PERCENT;
    const isUnusual = judgement.unusual && !isSlight;

    points.push({ at, value, low, high });
    this.observed.set(name, { name, unit, label, baseline, points, isUnusual });

    return judgement;
  }

  usual(name: string, at: number): Usual {
    return this.#baselineOf(name).usual(at);
  }

  has(name: string): boolean {
    return this.saved.has(name) || this.observed.has(name);
  }

  markFault(name: string): void {
    this.#baselineOf(name).markFault();
  }

  #baselineOf(name: string): Baseline {
    const baseline = this.#baselines.get(name) ?? createBaseline(this.saved.get(name));

    this.#baselines.set(name, baseline);

    return baseline;
  }
}

import type { Mask } from "@watch/capabilities";
import { type ObservedSeries, SeriesLog } from "@watch/checks";
import type { SeriesRecord, Tables } from "@watch/store";
import { z } from "zod";
import type { Signal } from "../../contracts/signal.js";
import { parseStored, type StateKey } from "../../state/state-table.js";
import { DAY_MS } from "../../util/clock.js";
import { isoTime } from "../../util/text.js";

/** For one agent on one host. A series that has had no sample for a week no longer counts. */
export const MAX_SERIES = 500;
const ACTIVE_MS = 7 * DAY_MS;
const KEPT_MS = 90 * DAY_MS;
const MAX_NAME_CHARS = 400;

export const detailsSchema = z.object({
  label: z.string().optional(),
  unit: z.enum(["count", "percent", "ms", "seconds", "bytes", "per_minute"]).optional(),
  value: z.number(),
  low: z.number().nullable(),
  high: z.number().nullable(),
  unusual: z.boolean(),
});

/** The series of one run. None of it lasts until the run settles. */
export class RunSeries extends SeriesLog {
  readonly #key: { agent: string; host: string };
  readonly #active: ReadonlySet<string>;
  readonly #weeks: ReadonlyMap<string, string | null>;

  constructor({ name: agent, host }: StateKey, records: readonly SeriesRecord[], now: number) {
    super(
      now,
      new Map(records.map(({ name, baseline, week }) => [name, { ...(baseline as object), week }])),
    );

    this.#weeks = new Map(records.map(({ name, week }) => [name, week]));
    this.#key = { agent, host };
    this.#active = new Set(
      records.filter(({ at }) => now - at < ACTIVE_MS).map(({ name }) => name),
    );
  }

  /** Whether a sample of this name would be saved. */
  hasRoomFor(name: string): boolean {
    return (
      this.#active.has(name) || this.observed.has(name) || this.#newSeries().length < this.#room()
    );
  }

  /** A name that holds a secret is not saved, and neither are new series past the limit. */
  async save(tables: Tables, mask: Mask): Promise<void> {
    const known = [...this.observed.values()].filter(({ name }) => this.#active.has(name));
    const added = this.#newSeries()
      .filter(({ name }) => name.length <= MAX_NAME_CHARS && mask.apply(name) === name)
      .sort((left, right) => (right.points.at(-1)?.at ?? 0) - (left.points.at(-1)?.at ?? 0))
      .slice(0, this.#room());

    await tables.series.put([...known, ...added].map((series) => this.#toRecord(series)));
  }

  #toRecord({
    name,
    label,
    unit,
    points,
    isUnusual,
    ...series
  }: ObservedSeries): SeriesRecord & Pick<ObservedSeries, "points"> {
    const { at, ...latest } = points.at(-1) as ObservedSeries["points"][number];
    const { week, ...baseline } = series.baseline.toJSON();

    return {
      ...this.#key,
      name,
      at,
      details: { label, unit, ...latest, unusual: isUnusual },
      baseline,
      week: week === this.#weeks.get(name) ? null : week,
      points,
    };
  }

  #newSeries(): ObservedSeries[] {
    return [...this.observed.values()].filter(({ name }) => !this.#active.has(name));
  }

  #room(): number {
    return Math.max(0, MAX_SERIES - this.#active.size);
  }
}

export async function loadSeries(tables: Tables, key: StateKey, now: number): Promise<RunSeries> {
  return new RunSeries(key, await tables.series.list({ agent: key.name, host: key.host }), now);
}

export function toSignal({ name, agent, host, at, details }: SeriesRecord): Signal {
  const {
    label = name,
    unit = null,
    ...latest
  } = parseStored(detailsSchema, details, `series ${name}`);

  return { name, label, unit, agent, host, at: isoTime(at), ...latest };
}

export async function pruneSeries(tables: Tables, now: number): Promise<void> {
  await tables.series.deleteBefore(now - KEPT_MS);
  await tables.series.rollUp(now);
}

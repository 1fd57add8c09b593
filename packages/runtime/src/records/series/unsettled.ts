import type { ObservedSeries } from "@watch/checks";
import type { Tables } from "@watch/store";
import { z } from "zod";
import type { SignalHistory } from "../../contracts/signal.js";
import { defineState, type StateKey } from "../../state/state-table.js";
import { readSignalHistory } from "./read.js";
import { detailsSchema } from "./stored.js";

const MAX_SERIES = 10;
const MAX_POINTS = 60;

const seriesSchema = detailsSchema.pick({ label: true, unit: true }).extend({
  name: z.string(),
  isUnusual: z.boolean(),
  points: z.array(
    detailsSchema.pick({ value: true, low: true, high: true }).extend({ at: z.number() }),
  ),
});

/** Samples are saved when their run settles. A page may leave before that, and draws on these. */
const unsettled = defineState("unsettled_series", z.array(seriesSchema));

export type Trend = Pick<SignalHistory, "label" | "unit" | "unusual" | "points">;

export function saveUnsettled(
  tables: Tables,
  owner: StateKey,
  observed: readonly ObservedSeries[],
): Promise<void> {
  const kept = observed.slice(0, MAX_SERIES).map(({ baseline: _baseline, points, ...series }) => ({
    ...series,
    points: points.slice(-MAX_POINTS),
  }));

  return kept.length > 0 ? unsettled.put(tables, owner, kept) : unsettled.delete(tables, owner);
}

/** A series' saved history, and after it the samples of a run that is under way. */
export async function readTrend(
  tables: Tables,
  name: string,
  now: number,
  query: { agent: string; host: string; since: number; points: number },
): Promise<Trend | undefined> {
  const saved = await readSignalHistory(tables, name, now, query);
  const all = await unsettled.get(tables, { name: query.agent, host: query.host });
  const fresh = all?.find((series) => series.name === name);
  const savedUntil = saved ? Date.parse(saved.at) : 0;
  const added = fresh?.points.filter(({ at }) => at > savedUntil && at >= query.since) ?? [];

  if (!fresh || added.length === 0) {
    return saved;
  }

  return {
    label: fresh.label ?? name,
    unit: fresh.unit ?? null,
    unusual: fresh.isUnusual,
    points: [...(saved?.points ?? []), ...added],
  };
}

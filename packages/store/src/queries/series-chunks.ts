import type { SeriesChunk, SeriesKey, SeriesPoint } from "../tables/series.js";
import { pick } from "../values.js";

const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/** A longer span would save space, but each look would rewrite more of it. */
export const FINE_SPAN_MS = 3 * HOUR_MS;

export const SERIES_KEY = ["agent", "host", "name"] as const;

export function startOf(at: number, spanMs: number): number {
  return Math.floor(at / spanMs) * spanMs;
}

function bySpan(points: readonly SeriesPoint[], spanMs: number): [number, SeriesPoint[]][] {
  const groups = new Map<number, SeriesPoint[]>();

  for (const point of points) {
    const startAt = startOf(point.at, spanMs);
    const group = groups.get(startAt) ?? [];

    group.push(point);
    groups.set(startAt, group);
  }

  return [...groups];
}

function meanOf(points: readonly SeriesPoint[], field: "value" | "low" | "high"): number | null {
  const known = points.flatMap((point) => point[field] ?? []);

  return known.length > 0 ? known.reduce((sum, value) => sum + value, 0) / known.length : null;
}

/** The unit of a point's time within its chunk. */
function tickOf(spanMs: number): number {
  return spanMs === DAY_MS ? HOUR_MS : 1000;
}

function encode({ at, value, low, high }: SeriesPoint, startAt: number, spanMs: number): string {
  const ticks = Math.floor((at - startAt) / tickOf(spanMs));
  const range = [low, high].map((bound) => (bound === null ? "" : Number(bound.toPrecision(3))));

  return `${ticks},${Number(value.toPrecision(spanMs === DAY_MS ? 4 : 6))},${range};`;
}

function chunksOf(key: SeriesKey, points: readonly SeriesPoint[], spanMs: number): SeriesChunk[] {
  return bySpan(points, spanMs).map(([startAt, group]) => ({
    ...pick(key, SERIES_KEY),
    spanMs,
    startAt,
    points: group.map((point) => encode(point, startAt, spanMs)).join(""),
  }));
}

export function fineChunks(key: SeriesKey, points: readonly SeriesPoint[]): SeriesChunk[] {
  return chunksOf(key, points, FINE_SPAN_MS);
}

export function hourlyChunks(key: SeriesKey, points: readonly SeriesPoint[]): SeriesChunk[] {
  const means = bySpan(points, HOUR_MS).map(([at, group]) => ({
    at,
    value: meanOf(group, "value") ?? 0,
    low: meanOf(group, "low"),
    high: meanOf(group, "high"),
  }));

  return chunksOf(key, means, DAY_MS);
}

export function pointsOf({ startAt, spanMs, points }: SeriesChunk): SeriesPoint[] {
  return points
    .split(";")
    .slice(0, -1)
    .map((text) => text.split(","))
    .map(([ticks, value, low, high]) => ({
      at: startAt + tickOf(spanMs) * Number(ticks),
      value: Number(value),
      low: low ? Number(low) : null,
      high: high ? Number(high) : null,
    }));
}

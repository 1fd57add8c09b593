import type { SeriesChunk, SeriesKey, SeriesPoint } from "../tables/series.js";
import { pick } from "../values.js";

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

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

function encode({ at, value, low, high }: SeriesPoint, startAt: number): string {
  const range = [low, high].map((bound) => (bound === null ? "" : Number(bound.toPrecision(3))));

  return `${Math.floor((at - startAt) / 1000)},${Number(value.toPrecision(6))},${range};`;
}

function chunksOf(key: SeriesKey, points: readonly SeriesPoint[], spanMs: number): SeriesChunk[] {
  return bySpan(points, spanMs).map(([startAt, group]) => ({
    ...pick(key, SERIES_KEY),
    spanMs,
    startAt,
    points: group.map((point) => encode(point, startAt)).join(""),
  }));
}

export function fineChunks(key: SeriesKey, points: readonly SeriesPoint[]): SeriesChunk[] {
  return chunksOf(key, points, HOUR_MS);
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

export function pointsOf({ startAt, points }: SeriesChunk): SeriesPoint[] {
  return points
    .split(";")
    .slice(0, -1)
    .map((text) => text.split(","))
    .map(([seconds, value, low, high]) => ({
      at: startAt + 1000 * Number(seconds),
      value: Number(value),
      low: low ? Number(low) : null,
      high: high ? Number(high) : null,
    }));
}

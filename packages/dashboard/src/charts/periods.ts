import { DAY_MS, HOUR_MS } from "../format.js";

export const PERIODS_MS = {
  "1h": HOUR_MS,
  "6h": 6 * HOUR_MS,
  "24h": DAY_MS,
  "7d": 7 * DAY_MS,
  "30d": 30 * DAY_MS,
  "90d": 90 * DAY_MS,
};

export type Period = keyof typeof PERIODS_MS;

export const PERIODS = Object.keys(PERIODS_MS) as Period[];

/** Epoch milliseconds. */
export interface Span {
  since: number;
  until: number;
}

export function spanOf(period: Period, now: string): Span {
  return { since: Date.parse(now) - PERIODS_MS[period], until: Date.parse(now) };
}

/** An incident with enough on either side to show what is normal. */
export function spanAround({ since, until }: Span, now: string): Span {
  const marginMs = Math.max(2 * HOUR_MS, until - since);

  return { since: since - marginMs, until: Math.min(until + marginMs / 2, Date.parse(now)) };
}

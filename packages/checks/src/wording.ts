import type { Sources } from "./check.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "./time.js";

export function rounded(value: number): string {
  const short = value >= 100 ? Math.round(value) : Number(value.toPrecision(2));

  return short.toLocaleString("en-US", { maximumFractionDigits: 3 });
}

export function percent(value: number): string {
  return value > 0 && value < 0.1 ? "under 0.1%" : `${rounded(value)}%`;
}

export function seconds(ms: number): string {
  return `${rounded(ms / 1000)} s`;
}

export function rangeInSeconds(lowMs: number, highMs: number): string {
  const low = rounded(lowMs / 1000);

  return lowMs > 0 && `${low} s` !== seconds(highMs)
    ? `${low} to ${seconds(highMs)}`
    : `up to ${seconds(highMs)}`;
}

export function span(ms: number): string {
  if (ms < 90 * MINUTE_MS) {
    return `${Math.max(1, Math.round(ms / MINUTE_MS))} min`;
  }

  return ms < 2 * DAY_MS ? `${rounded(ms / HOUR_MS)} h` : `${rounded(ms / DAY_MS)} days`;
}

/** `12 a minute`, `30 an hour` or `4 a day`. */
export function rate(perMinute: number): string {
  if (perMinute >= 1) {
    return `${rounded(perMinute)} a minute`;
  }

  return perMinute * 60 >= 1
    ? `${rounded(perMinute * 60)} an hour`
    : `${rounded(perMinute * 1440)} a day`;
}

/** `11:05` in the owner's time zone, or `Mon 11:05` if that could be another day's. */
export function clockTime(at: number, { now, settings }: Sources): string {
  return new Intl.DateTimeFormat("en-GB", {
    timeZone: settings.timezone,
    weekday: Math.abs(now - at) > 12 * HOUR_MS ? "short" : undefined,
    hour: "2-digit",
    minute: "2-digit",
  }).format(at);
}

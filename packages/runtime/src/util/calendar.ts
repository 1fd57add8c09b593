import { DAY_MS, SECOND_MS } from "./clock.js";

// A "wall time" is what a zone's clocks show, written as the epoch time of that reading in UTC.

const formats = new Map<string, Intl.DateTimeFormat>();

/** How far the zone's clocks are ahead of UTC at an instant. */
export function offsetMsAt(at: number, timeZone: string): number {
  const format =
    formats.get(timeZone) ??
    new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });

  formats.set(timeZone, format);

  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(at)) ?? [];
  const offsetSeconds = Number(hours) * 3600 + Number(minutes) * 60;

  return (sign === "-" ? -offsetSeconds : offsetSeconds) * SECOND_MS;
}

export function wallTimeAt(at: number, timeZone: string): number {
  return at + offsetMsAt(at, timeZone);
}

/** A wall time that happens twice means the first; one that is skipped moves past the gap. */
export function instantOf(wallTime: number, timeZone: string): number {
  const byEarlierOffset = wallTime - offsetMsAt(wallTime - DAY_MS, timeZone);
  const byLaterOffset = wallTime - offsetMsAt(wallTime + DAY_MS, timeZone);
  const candidates = [byEarlierOffset, byLaterOffset];

  return candidates.find((at) => wallTimeAt(at, timeZone) === wallTime) ?? byEarlierOffset;
}

/** `2027-03-28`. */
export function dayOf(at: number, timeZone: string): string {
  return new Date(wallTimeAt(at, timeZone)).toISOString().slice(0, 10);
}

export function addDays(day: string, count: number): string {
  return new Date(Date.parse(day) + count * DAY_MS).toISOString().slice(0, 10);
}

export function startOfDay(day: string, timeZone: string): number {
  return instantOf(Date.parse(day), timeZone);
}

/** `2027-03-28_071500`. */
export function timestampOf(at: number, timeZone: string): string {
  const iso = new Date(wallTimeAt(at, timeZone)).toISOString();

  return `${iso.slice(0, 10)}_${iso.slice(11, 19).replaceAll(":", "")}`;
}

/** For a reader in that zone: `19:29` on the day of `now`, and otherwise `26 Dec 19:29`. */
export function timeInWords(at: number, now: number, timeZone: string): string {
  const [, day, month, , time = ""] = new Date(wallTimeAt(at, timeZone)).toUTCString().split(" ");
  const date = dayOf(at, timeZone) === dayOf(now, timeZone) ? "" : `${Number(day)} ${month} `;

  return `${date}${time.slice(0, 5)}`;
}

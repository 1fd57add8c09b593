import { WatchError } from "../contracts/watch-error.js";
import { addDays, dayOf, instantOf, startOfDay } from "../util/calendar.js";
import { parseDuration } from "./duration.js";

const TIME_OF_DAY = /^(\d\d?):(\d\d)$/;
const LOCAL_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?))?$/;
const ZONED_TIME = /^\d{4}-\d\d-\d\d[T ][\d:.]+ ?(Z|[+-]\d\d:?\d\d)$/i;

/** NaN unless it is a time on a day that exists. */
function localInstant(day: string, time: string, timeZone: string): number {
  const wallTime = Date.parse(`${day}T${time}Z`);
  const isReal = Number.isFinite(wallTime) && new Date(wallTime).toISOString().startsWith(day);

  return isReal ? instantOf(wallTime, timeZone) : Number.NaN;
}

function parseText(text: string, now: number, timeZone: string): number {
  const today = dayOf(now, timeZone);
  const daysAgo = ["today", "yesterday"].indexOf(text.toLowerCase());
  const [, day, time = "00:00"] = LOCAL_TIME.exec(text) ?? [];

  if (daysAgo >= 0) {
    return startOfDay(addDays(today, -daysAgo), timeZone);
  }

  if (TIME_OF_DAY.test(text)) {
    const [onToday, onYesterday] = [today, addDays(today, -1)].map((date) =>
      localInstant(date, text.padStart(5, "0"), timeZone),
    );

    return (onToday ?? 0) <= now ? (onToday ?? 0) : (onYesterday ?? 0);
  }

  if (day) {
    return localInstant(day, time, timeZone);
  }

  return ZONED_TIME.test(text)
    ? Date.parse(text)
    : now - (parseDuration(text.replace(/ ago$/, "")) ?? Number.NaN);
}

/** A moment in the past, as a person or a program gives it. A time with no zone is the project's. */
export function parseSince(since: string | number | Date, now: number, timeZone: string): number {
  const at = typeof since === "string" ? parseText(since.trim(), now, timeZone) : Number(since);

  if (!Number.isFinite(at) || Number.isNaN(new Date(at).getTime())) {
    throw new WatchError(
      "usage",
      `"${since}" is not a time such as 12h, 22:00, yesterday or 2027-03-01.`,
    );
  }

  return at;
}

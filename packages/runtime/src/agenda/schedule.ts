import { Cron } from "croner";
import type { Schedule } from "../project/agent.js";
import { instantOf, offsetMsAt, wallTimeAt } from "../util/calendar.js";
import { DAY_MS } from "../util/clock.js";

type CronSchedule = Extract<Schedule, { kind: "cron" }>;

/** Counting further would not change any plan for the day. */
const MAX_COUNTED_SLOTS = 300;

/** For an expression that names a date which never comes again. */
const NEVER = Date.UTC(9999, 0);

/** A parsed expression is about 80 KB, so only the last one is kept. */
let parsed: { expression: string; pattern: Cron } | undefined;

/** Croner matches wall times here, written as UTC. What a clock change does is decided below. */
function nextWallTime(expression: string, wallTime: number): number {
  if (parsed?.expression !== expression) {
    parsed = { expression, pattern: new Cron(expression, { utcOffset: 0 }) };
  }

  return parsed.pattern.nextRun(new Date(wallTime))?.getTime() ?? NEVER;
}

/** As in cron itself: with a wildcard for its minute or hour, a job keeps its pace in real time. */
export function keepsRealTime(expression: string): boolean {
  const fields = expression.trim().split(/\s+/);
  const minuteAndHour = fields.length > 5 ? fields.slice(1, 3) : fields.slice(0, 2);

  return expression === "@hourly" || minuteAndHour.some((field) => field.startsWith("*"));
}

function nextInRealTime({ expression, timezone }: CronSchedule, after: number): number {
  const nextAtOffset = (from: number, offsetMs: number): number =>
    nextWallTime(expression, from + offsetMs) - offsetMs;

  const offsetMs = offsetMsAt(after, timezone);
  const candidate = nextAtOffset(after, offsetMs);
  const laterOffsetMs = offsetMsAt(candidate, timezone);

  if (laterOffsetMs === offsetMs) {
    return candidate;
  }

  let at = nextAtOffset(after, laterOffsetMs);

  while (at < candidate && offsetMsAt(at, timezone) !== laterOffsetMs) {
    at = nextAtOffset(at, laterOffsetMs);
  }

  return at;
}

/** A time of day that a clock change skips or repeats still comes exactly once. */
function nextOnTheWall({ expression, timezone }: CronSchedule, after: number): number {
  let wallTime = wallTimeAt(after, timezone);

  do {
    wallTime = nextWallTime(expression, wallTime);
  } while (instantOf(wallTime, timezone) <= after);

  return instantOf(wallTime, timezone);
}

export function nextSlot(schedule: Schedule, after: number): number {
  if (schedule.kind === "interval") {
    return after + schedule.intervalMs;
  }

  return keepsRealTime(schedule.expression)
    ? nextInRealTime(schedule, after)
    : nextOnTheWall(schedule, after);
}

export function typicalGapMs(schedule: Schedule, now: number): number {
  const next = nextSlot(schedule, now);

  return next > NEVER - DAY_MS ? DAY_MS : nextSlot(schedule, next) - next;
}

/** The slot at `first`, and those after it, that come before `end`. */
export function countSlots(schedule: Schedule, first: number, end: number): number {
  let count = 0;
  let at = first;

  while (at < end && count < MAX_COUNTED_SLOTS) {
    count += 1;
    at = nextSlot(schedule, at);
  }

  // Beyond the limit, the rest are taken to come at the same pace.
  return at < end ? Math.round((count * (end - first)) / (at - first)) : count;
}

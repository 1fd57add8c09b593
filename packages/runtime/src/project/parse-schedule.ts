import { Cron } from "croner";
import { DAY_MS, SECOND_MS } from "../util/clock.js";
import type { Schedule } from "./agent.js";
import { parseDuration } from "./duration.js";

const MAX_INTERVAL_MS = 3650 * DAY_MS;

/** Five or six fields, or a word such as `@daily`. Croner would also take a date. */
const CRON_SHAPE = /^(@\w+|[^\s:]+(\s+[^\s:]+){4,5})$/;

function everFires(expression: string): boolean {
  try {
    return new Cron(expression, { utcOffset: 0 }).nextRun() !== null;
  } catch {
    return false;
  }
}

export function parseSchedule(text: string, timezone: string): Schedule | undefined {
  const intervalMs = parseDuration(text);

  if (intervalMs !== undefined) {
    const isInRange = intervalMs >= SECOND_MS && intervalMs <= MAX_INTERVAL_MS;

    return isInRange ? { kind: "interval", text, intervalMs } : undefined;
  }

  const isCron = CRON_SHAPE.test(text) && everFires(text);

  return isCron ? { kind: "cron", text, expression: text, timezone } : undefined;
}

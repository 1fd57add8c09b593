import { LogError } from "./log-error.js";
import type { Entry } from "./parse/entry-joiner.js";
import { readTime } from "./parse/timestamps.js";

const DURATION =
  /^(\d+(?:\.\d+)?) ?(?:(s)(?:ec(?:ond)?s?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?|(w)(?:eeks?)?)(?: ago)?$/;
const UNITS_MS = [1000, 60_000, 3_600_000, 86_400_000, 604_800_000];
const DATE_ONLY = /^\d{4}-\d\d-\d\d$/;
const END = { maxEntries: 200, spanMs: 86_400_000 };
const MAX_HELD_ENTRIES = 200;
const MAX_HELD_ENTRY_BYTES = 64 * 1024;

/** The time that a duration, a written time or an epoch time stands for. */
export function timeOf(since: string | number, now: number): number {
  const text = String(since).trim();
  const [, amount, ...units] = DURATION.exec(text) ?? [];
  const unitMs = UNITS_MS[units.findIndex(Boolean)];

  const time = unitMs
    ? now - Number(amount) * unitMs
    : readTime(DATE_ONLY.test(text) ? `${text} 00:00` : text, now);

  if (time === undefined) {
    throw new LogError(
      "bad_argument",
      'since: expected "last_run", a duration such as "2h", or a time such as "2027-01-31T08:00:00Z".',
    );
  }

  return time;
}

export interface EntrySink {
  add(entry: Entry): void;
  finish(): void;
}

/**
 * Passes on the entries of one file from `startTime`. One without a time, such as a crash, is
 * left out only when an entry after it proves that it is older.
 */
export function entriesSince(startTime: number, onEntry: (entry: Entry) => void): EntrySink {
  const held: Entry[] = [];

  function release(): void {
    held.splice(0).forEach(onEntry);
  }

  function add(entry: Entry): void {
    if (entry.time === undefined) {
      held.push(entry);
    } else if (entry.time < startTime) {
      held.length = 0;
    } else {
      release();
      onEntry(entry);
    }

    if (held.length >= MAX_HELD_ENTRIES || entry.raw.length > MAX_HELD_ENTRY_BYTES) {
      release();
    }
  }

  return { add, finish: release };
}

/** As `entriesSince`, but a file that has nothing so recent passes on its end, and calls `onIdle`. */
export function entriesSinceOrEnd(
  startTime: number,
  onEntry: (entry: Entry) => void,
  onIdle: () => void,
): EntrySink {
  const recent = entriesSince(startTime, onEntry);
  const older: Entry[] = [];
  let lastTime = 0;

  function add(entry: Entry): void {
    lastTime = Math.max(lastTime, entry.time ?? 0);
    recent.add(entry);

    if (lastTime < startTime && entry.time !== undefined && older.push(entry) > END.maxEntries) {
      older.shift();
    }
  }

  function finish(): void {
    if (lastTime < startTime && older.length > 0) {
      older.filter(({ time = 0 }) => time >= lastTime - END.spanMs).forEach(onEntry);
      onIdle();
    }

    recent.finish();
  }

  return { add, finish };
}

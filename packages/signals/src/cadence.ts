import { clamp, DAY_MS, HOUR_MS, MINUTE_MS, median, requireNumber, restore } from "./numbers.js";

export interface Lateness {
  late: boolean;
  /** How often it runs. For uneven runs, the gap that comes next. */
  periodMs: number;
  lastAt: number;
  /** When the next run should come, after any pause that it usually makes. */
  dueAt: number;
}

/** The rhythm of something that happens regularly, such as a cron job. */
export interface Cadence {
  /** Learns of a run. One that is no later than the last is ignored. */
  observe(at: number): void;
  /** Gives nothing while the runs are too few or too irregular to say when the next is due. */
  judge(now: number): Lateness | undefined;
  toJSON(): object;
}

type Pause = readonly [startAt: number, lengthMs: number];

interface State {
  format: 1;
  lastAt: number | null;
  gapsMs: readonly number[];
  /** Gaps that were far longer than the period: nights, weekends and outages. */
  pauses: readonly Pause[];
}

const MAX_GAPS = 12;
const MAX_PAUSES = 10;
const CLOCK_CHANGE_MS = HOUR_MS + 5 * MINUTE_MS;

function isNear(gapMs: number, periodMs: number, share: number): boolean {
  return Math.abs(gapMs - periodMs) <= share * periodMs;
}

/** Few gaps must agree closely, since chance would otherwise pass for a schedule. */
function periodOf(gapsMs: readonly number[]): number | undefined {
  const periodMs = median(gapsMs);
  const shareNear = (share: number): number =>
    gapsMs.filter((gapMs) => isNear(gapMs, periodMs, share)).length / gapsMs.length;

  const isRegular =
    (gapsMs.length >= 3 && shareNear(0.04) >= 0.75) ||
    (gapsMs.length >= 7 && shareNear(0.2) >= 0.75);

  if (!isRegular) {
    return undefined;
  }

  // Two longer gaps of the same length are a new schedule.
  const [before = 0, last = 0] = gapsMs.slice(-2);

  return isNear(before, last, 0.2) && !isNear(last, periodMs, 0.2) ? last : periodMs;
}

/** The next gap of a job with two to four uneven runs, such as at 08:00 and 17:00. */
function nextGapInCycle(gapsMs: readonly number[]): number | undefined {
  const length = [2, 3, 4].find((runs) =>
    gapsMs.slice(runs).every((gapMs, index) => isNear(gapMs, gapsMs[index] ?? 0, 0.04)),
  );

  return gapsMs.length === MAX_GAPS && length ? gapsMs.at(-length) : undefined;
}

/** A pause of a day or more recurs weekly, and a shorter one daily. */
function recursAt([startAt, lengthMs]: Pause, at: number, periodMs: number): boolean {
  const cycleMs = lengthMs >= DAY_MS ? 7 * DAY_MS : DAY_MS;
  const cycles = Math.round((at - startAt) / cycleMs);
  const toleranceMs = Math.min(Math.max(periodMs / 2, lengthMs / 10), CLOCK_CHANGE_MS);

  return cycles > 0 && Math.abs(at - startAt - cycles * cycleMs) <= toleranceMs;
}

/** A job whose remembered gaps span no weekend may be one for weekdays, in cron's local time. */
function mayRestOnWeekend(
  gapsMs: readonly number[],
  lastAt: number,
  periodMs: number,
  isEven: boolean,
): boolean {
  const isSaturday = new Date(lastAt + periodMs).getDay() === 6;
  const isUnevenFriday = !isEven && new Date(lastAt).getDay() === 5;

  return isSaturday && (isUnevenFriday || (gapsMs.length < 5 && isNear(periodMs, DAY_MS, 0.2)));
}

/** Something that often skips a turn will now and then skip several. */
function allowanceForSkips(pauses: readonly Pause[], lastAt: number, periodMs: number): number {
  const skipsMs = pauses
    .filter(([startAt, lengthMs]) => lastAt - startAt < 100 * periodMs && lengthMs < 5 * periodMs)
    .map(([, lengthMs]) => lengthMs);

  return skipsMs.length >= 3 ? 2 * Math.max(...skipsMs) : 0;
}

/** One missed run of a frequent job is forgiven, and so is a daily one that follows local time. */
function graceOf(gapsMs: readonly number[], periodMs: number, waitMs: number): number {
  const regular = gapsMs.filter((gapMs) => isNear(gapMs, periodMs, 0.2));
  const jitterMs = Math.max(0, ...regular.map((gapMs) => Math.abs(gapMs - periodMs)));
  const leastMs = waitMs >= DAY_MS / 2 ? CLOCK_CHANGE_MS : clamp(1.5 * periodMs, 0, 20 * MINUTE_MS);

  return Math.max(leastMs, 2 * jitterMs);
}

/** `saved` is what `JSON.parse(JSON.stringify(cadence))` gave. */
export function createCadence(saved?: unknown): Cadence {
  const state = restore<State>("cadence", saved, {
    format: 1,
    lastAt: null,
    gapsMs: [],
    pauses: [],
  });

  return {
    observe(at) {
      requireNumber("at", at);

      const { lastAt, gapsMs, pauses } = state;

      if (lastAt !== null && at > lastAt) {
        if (at - lastAt > 1.5 * median(gapsMs)) {
          state.pauses = [...pauses.slice(1 - MAX_PAUSES), [lastAt, at - lastAt]];
        }

        state.gapsMs = [...gapsMs.slice(1 - MAX_GAPS), at - lastAt];
      }

      state.lastAt = Math.max(at, lastAt ?? at);
    },

    judge(now) {
      requireNumber("now", now);

      const { lastAt, gapsMs, pauses } = state;
      const evenMs = periodOf(gapsMs);
      const periodMs = evenMs ?? nextGapInCycle(gapsMs);

      if (lastAt === null || periodMs === undefined) {
        return undefined;
      }

      const habits = pauses.filter((pause) => recursAt(pause, lastAt, periodMs));
      const mayRest = mayRestOnWeekend(gapsMs, lastAt, periodMs, evenMs !== undefined);
      const leastMs = mayRest ? periodMs + 2 * DAY_MS : periodMs;
      const waitMs = Math.max(leastMs, ...habits.map(([, lengthMs]) => lengthMs));
      const dueAt = lastAt + waitMs;

      const graceMs = evenMs
        ? graceOf(gapsMs, evenMs, waitMs) + allowanceForSkips(pauses, lastAt, evenMs)
        : CLOCK_CHANGE_MS;

      return { late: now > dueAt + graceMs, periodMs, lastAt, dueAt };
    },

    toJSON: () => ({ ...state }),
  };
}

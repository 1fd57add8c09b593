import { median } from "./numbers.js";

/** An hour is `odd` when it was unusual at the time, so that it cannot by itself make a habit. */
export type HourSummary = readonly [low: number, mean: number, high: number, odd?: 1];

/** The latest summary of each hour of the week, in UTC. */
export type Week = readonly (HourSummary | 0)[];

export const HOURS_PER_WEEK = 168;

/** What a series is like at some time. */
export interface Usual {
  low: number;
  high: number;
  /** The typical value. */
  expected: number;
  /** The lowest hourly mean to count on, allowing for a day that starts or ends an hour off. */
  quietest: number;
  /**
   * What this rests on: nothing yet, the `recent` past, this `hour` on days of the other kind, or
   * this hour on days like this `weekday`. Saturday and Sunday are one kind, the rest another.
   */
  basis: "none" | "recent" | "hour" | "weekday";
}

/** What one earlier day says about an hour. */
interface Witness {
  daysAgo: number;
  low: number;
  mean: number;
  high: number;
  quietest: number;
  isOdd: boolean;
}

function slotOf(hour: number): number {
  return ((hour % HOURS_PER_WEEK) + HOURS_PER_WEEK) % HOURS_PER_WEEK;
}

/** Adds the `count`th sample. `level` is what its low and high go by. */
export function summedUp(
  summary: HourSummary | null | undefined,
  count: number,
  value: number,
  level: number,
): [number, number, number] {
  const [low, mean, high] = summary ?? [level, value, level];

  return [Math.min(low, level), mean + (value - mean) / count, Math.max(high, level)];
}

export function withHour(week: Week, hour: number, [low, mean, high, odd]: HourSummary): Week {
  const shortened = (value: number): number => Number(value.toPrecision(4));
  const summary = [shortened(low), shortened(mean), shortened(high)] as const;

  // An hour that was odd last week as well has become a weekly habit.
  const isOdd = odd && !(week[slotOf(hour)] || [])[3];

  return week.with(slotOf(hour), isOdd ? [...summary, 1] : summary);
}

/** The epoch began on a Thursday. */
function isWeekend(hour: number): boolean {
  return slotOf(hour) >= 48 && slotOf(hour) < 96;
}

/** The hours on either side count too, so that a habit may shift, as at a change of the clocks. */
function witnessOf(week: Week, hour: number, daysAgo: number): Witness[] {
  const then = hour - 24 * daysAgo;
  const own = week[slotOf(then)];

  if (!own) {
    return [];
  }

  // A week ago, the hour before has been replaced by the one that just ended.
  const sides = [week[slotOf(then + 1)], daysAgo < 7 && week[slotOf(then - 1)]];
  const hours = [own, ...sides.filter((side) => !!side)];

  return [
    {
      daysAgo,
      low: Math.min(...hours.map(([low]) => low)),
      mean: own[1],
      high: Math.max(...hours.map(([, , high]) => high)),
      quietest: Math.min(...hours.map(([, mean]) => mean)),
      isOdd: hours.some(([, , , odd]) => odd),
    },
  ];
}

/** Once is an event and twice is a habit: an odd day that stands alone is left out. */
function extreme(witnesses: readonly Witness[], side: "low" | "high"): number {
  const sign = side === "high" ? -1 : 1;
  const [first, second] = witnesses.toSorted((left, right) => sign * (left[side] - right[side]));

  return (first?.isOdd && second ? second : first)?.[side] ?? Number.NaN;
}

/** What earlier days say about an hour, counted from the epoch. Nothing if none saw it. */
export function usualOnEarlierDays(week: Week, hour: number): Usual | undefined {
  const all = [1, 2, 3, 4, 5, 6, 7].flatMap((daysAgo) => witnessOf(week, hour, daysAgo));
  const alike = all.filter(({ daysAgo }) => isWeekend(hour - 24 * daysAgo) === isWeekend(hour));
  const witnesses = alike.length > 0 ? alike : all;

  if (witnesses.length === 0) {
    return undefined;
  }

  // What was odd on a day of either kind may be the start of a lasting change.
  const bounding = all.filter((witness) => witness.isOdd || witnesses.includes(witness));
  const lastWeek = witnesses.find(({ daysAgo }) => daysAgo === 7);
  const quietest = median(witnesses.map((witness) => witness.quietest));

  return {
    low: extreme(bounding, "low"),
    high: extreme(bounding, "high"),
    expected: median(witnesses.map(({ mean }) => mean)),
    quietest: Math.min(quietest, lastWeek?.quietest ?? quietest),
    basis: alike.length > 0 ? "weekday" : "hour",
  };
}

/** The hours' extremes are smoothed, so single samples need a little more room. */
export function padded(usual: Usual): Usual {
  const room = Math.max((usual.high - usual.low) / 4, Math.abs(usual.high) / 2000);
  const low = usual.low - room;

  return { ...usual, low: usual.low >= 0 ? Math.max(0, low) : low, high: usual.high + room };
}

/** How far apart the week's lowest and highest values are. */
export function spanOf(week: Week): number {
  let lowest = Number.POSITIVE_INFINITY;
  let highest = Number.NEGATIVE_INFINITY;

  for (const summary of week) {
    if (summary) {
      lowest = Math.min(lowest, summary[0]);
      highest = Math.max(highest, summary[2]);
    }
  }

  return Math.max(0, highest - lowest);
}

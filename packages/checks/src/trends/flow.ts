import { z } from "zod";
import type { Judgement, Sample, Series } from "../series.js";
import { BUCKET_MINUTES, BUCKET_MS } from "../time.js";

/** A lull counts as a stop when chance would give it about once in e^11 times. */
const STOP_EVIDENCE = 11;
const MIN_STOP_MS = 3 * BUCKET_MS;

/** Counts that are this even come from a timer. Any others are taken to vary at least by chance. */
const BY_THE_CLOCK = 0.3;

/** What is left may be this share of what is due: monitors and crawlers go on when users cannot. */
const MAX_REMAINDER = { none: 0, recent: 0.03, hour: 0.03, weekday: 0.12 };

const lullSchema = z.object({
  since: z.number(),
  /** How many came during it, and how many should have at the least. */
  seen: z.number(),
  due: z.number(),
  /** Before it: the count for each bucket, and that as a share of what was due. */
  pace: z.number(),
  share: z.number(),
  /** The same as `pace`, bursts included. */
  fullPace: z.number().optional(),
  /** The typical count for a bucket, when it became a stop. */
  usual: z.number().optional(),
});

/** A stream of events that are counted: requests, or one kind of log line. */
export const flowSchema = z.object({
  /** Moving means, over about half an hour, of each bucket's count and of what was due. */
  pace: z.number(),
  duePace: z.number(),
  /** The same as `pace`, but slow to rise, so that a burst is not missed when it ends. */
  steadyPace: z.number(),
  last: z.number(),
  /** Moving sums whose ratio is how many events come at once: 1 by chance, less by the clock. */
  jumps: z.number(),
  volume: z.number(),
  lull: lullSchema.optional(),
});

export type Flow = z.output<typeof flowSchema>;
type Lull = z.output<typeof lullSchema>;

export function newFlow(count: number): Flow {
  return { pace: count, duePace: 0, steadyPace: count, last: count, jumps: count, volume: count };
}

/** How many were due in this bucket. A quiet day, such as a holiday, lowers it. */
function dueIn(lull: Lull, at: number, { basis, quietest }: Judgement): number {
  const onOtherDays = quietest * BUCKET_MINUTES * lull.share;

  if (basis === "weekday") {
    return onOtherDays;
  }

  // The recent past says less and less about the time after it.
  const trust = 0.93 ** ((at - lull.since) / BUCKET_MS);

  // The first weekend may be far quieter than any day so far, and its morning may never come.
  if (basis === "hour") {
    const pace = lull.fullPace ?? lull.pace;

    return Math.min(0.4 * onOtherDays, lull.usual === undefined ? pace * trust : pace);
  }

  return 0.8 * lull.pace * trust;
}

/** The log-likelihood ratio of the lull against the usual pace, for events that come in clumps. */
function evidenceOf({ seen, due }: Lull, flow: Flow): number {
  const clumping = isByTheClock(flow) ? BY_THE_CLOCK : Math.max(1, flow.jumps / flow.volume);

  return (due - seen - (seen > 0 ? seen * Math.log(due / seen) : 0)) / clumping;
}

function followLull(flow: Flow, count: number, at: number, judgement: Judgement): void {
  const share = Math.min(1, (flow.pace + 0.2) / (flow.duePace + 0.2));
  const pace = judgement.basis === "none" ? 0 : flow.steadyPace;
  const lull = flow.lull ?? { since: at, seen: 0, due: 0, pace, share, fullPace: flow.pace };
  const due = dueIn(lull, at, judgement);
  const remainder = MAX_REMAINDER[judgement.basis];

  // Once it is a stop, a stray request does not end it.
  const limit = lull.usual === undefined ? remainder * due : 0.25 * (due || lull.usual);

  if (count > limit) {
    // What ended a stop may be all that is left, so the next lull is measured against little.
    if (lull.usual !== undefined) {
      flow.pace = lull.seen / ((at - lull.since) / BUCKET_MS);
    }

    flow.lull = undefined;

    return;
  }

  flow.lull = { ...lull, seen: lull.seen + count, due: lull.due + due };

  if (at + BUCKET_MS - lull.since >= MIN_STOP_MS && evidenceOf(flow.lull, flow) >= STOP_EVIDENCE) {
    const isByHour = judgement.basis !== "recent";

    flow.lull.usual ??= isByHour ? judgement.expected * BUCKET_MINUTES : lull.pace;
  }
}

/** Records a bucket's count as a rate, and follows any lull. `mayStop` is false if it is explained. */
export function stepFlow(
  flow: Flow,
  series: Series,
  {
    count,
    mayStop,
    ...sample
  }: Pick<Sample, "name" | "label"> & { at: number; count: number; mayStop: boolean },
): Judgement {
  const judgement = series.observe({
    ...sample,
    value: count / BUCKET_MINUTES,
    unit: "per_minute",
  });
  const wasStopped = isStopped(flow);

  if (mayStop || count > 0) {
    followLull(flow, count, sample.at, judgement);
  }

  if (isStopped(flow)) {
    series.markFault(sample.name);

    return judgement;
  }

  // The fall into a lull, and the rise out of a stop, say nothing of how events clump.
  if (!flow.lull && !wasStopped) {
    flow.jumps = 0.95 * flow.jumps + (count - flow.last) ** 2;
    flow.volume = 0.95 * flow.volume + count + flow.last;
  }

  const due = ["weekday", "hour"].includes(judgement.basis) ? judgement.quietest : 0;
  const isStarting = judgement.basis === "none";

  flow.pace += (count - flow.pace) / (isStarting ? 2 : 6);
  flow.steadyPace = isStarting ? flow.pace : Math.min(flow.pace, 1.1 * flow.steadyPace + 0.05);
  flow.duePace += (due * BUCKET_MINUTES - flow.duePace) / 6;
  flow.last = count;

  return judgement;
}

export function isByTheClock({ jumps, volume }: Flow): boolean {
  return jumps / (volume || 1) < BY_THE_CLOCK;
}

export function isStopped(flow: Flow | undefined): boolean {
  return flow?.lull?.usual !== undefined;
}

export interface Stop {
  since: number;
  perMinute: number;
  usualPerMinute: number;
}

/** The stop that is going on, unless `openCount` events in the present bucket have ended it. */
export function stopOf(flow: Flow | undefined, openCount: number, now: number): Stop | undefined {
  const lull = flow?.lull;

  if (lull?.usual === undefined || openCount > 0.25 * lull.usual) {
    return undefined;
  }

  return {
    since: lull.since,
    perMinute: (lull.seen / (now - lull.since)) * 60_000,
    usualPerMinute: lull.usual / BUCKET_MINUTES,
  };
}

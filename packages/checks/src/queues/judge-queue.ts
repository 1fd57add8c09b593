import { z } from "zod";
import { HOUR_MS, MINUTE_MS } from "../databases/server.js";
import type { Sample } from "../series.js";
import type { Sighting } from "../sighting.js";
import { counted, describeDuration } from "../text.js";
import type { Queue } from "./queue.js";

/** Just under the usual time between two looks. */
const STALLED_MS = 4 * MINUTE_MS;

/** Workers that hold jobs may be on a long one, or on a more urgent queue. */
const BUSY_MS = 30 * MINUTE_MS;

const GROWING_MS = 15 * MINUTE_MS;
const MIN_RISES = 3;
const MIN_GROWTH = 50;
const MIN_FAILURES = 10;

export const pastSchema = z.object({
  next: z.string(),
  nextSince: z.number(),
  isStalled: z.boolean(),
  /** The backlog's present climb. */
  climb: z.object({
    since: z.number(),
    from: z.number(),
    peak: z.number(),
    peakAt: z.number(),
    rises: z.number(),
  }),
  failed: z.number().optional(),
  /** Those of the last hour. */
  failures: z.array(z.object({ at: z.number(), count: z.number() })),
});

export type Past = z.output<typeof pastSchema>;

/** A climb ends when the backlog falls by a tenth, or stops rising. */
function climbOf(waiting: number, now: number, climb?: Past["climb"]): Past["climb"] {
  if (climb && waiting > climb.peak) {
    return { ...climb, peak: waiting, peakAt: now, rises: climb.rises + 1 };
  }

  return climb && climb.rises > 0 && waiting >= 0.9 * climb.peak && now - climb.peakAt < GROWING_MS
    ? climb
    : { since: now, from: waiting, peak: waiting, peakAt: now, rises: 0 };
}

export function advance(queue: Queue, isBusy: boolean, now: number, past?: Past): Past {
  const { waiting, failed, isPaused } = queue;
  const next = waiting > 0 && !isPaused ? String(queue.next) : "";
  const isUnmoved = next !== "" && next === past?.next;
  const nextSince = isUnmoved ? past.nextSince : now;
  const newlyFailed = (failed ?? 0) - (past?.failed ?? failed ?? 0);

  return {
    next,
    nextSince,
    isStalled: isUnmoved && (past.isStalled || now - nextSince >= (isBusy ? BUSY_MS : STALLED_MS)),
    climb: climbOf(isPaused ? 0 : waiting, now, past?.climb),
    failed,
    failures: [
      // Once they are retried or cleared, the pile is gone.
      ...(failed ? (past?.failures ?? []) : []).filter(({ at }) => now - at < HOUR_MS),
      ...(newlyFailed > 0 ? [{ at: now, count: newlyFailed }] : []),
    ],
  };
}

/** `id` is the queue's part of keys and series. */
export function judgeQueue(
  id: string,
  queue: Queue,
  past: Past,
  now: number,
): { sightings: Sighting[]; samples: Sample[] } {
  const { system, name, waiting, active, failed } = queue;
  const { climb, failures, nextSince } = past;
  const subject = `The ${system.title} queue ${name}`;
  const growth = failures.reduce((total, { count }) => total + count, 0);
  const newlyFailed = Math.max(growth, queue.failedLately ?? 0);
  const series = `queue:${id}`;
  const sightings: Sighting[] = [];

  // One key for both, so that a backlog which comes to a halt is the same problem.
  const backlog = {
    key: `queue:backlog:${id}`,
    facts: { kind: "state", series: `${series}:waiting` },
  } as const;

  if (past.isStalled) {
    sightings.push({
      ...backlog,
      severity: "major",
      title: `${subject} is not being worked: ${counted(waiting, "job waits", "jobs wait")}`,
      detail: `No job has been taken for ${describeDuration(now - nextSince)} or more.${active > 0 ? ` A worker holds ${counted(active, "job")}, and may hang or be dead.` : ""} ${system.whenStalled}`,
      facts: { ...backlog.facts, cause: "process_down", firstAt: nextSince },
    });
  } else if (
    climb.rises >= MIN_RISES &&
    now - climb.since >= GROWING_MS &&
    climb.peak - climb.from >= MIN_GROWTH
  ) {
    sightings.push({
      ...backlog,
      severity: now - climb.since >= HOUR_MS ? "major" : "minor",
      title: `${subject} keeps growing: ${waiting} jobs wait`,
      detail: `There were ${climb.from}, ${describeDuration(now - climb.since)} ago. Jobs come faster than they are done: look for one that has become slow, or add a worker.`,
      facts: { ...backlog.facts, cause: "slowness", firstAt: climb.since },
    });
  }

  if (newlyFailed >= MIN_FAILURES) {
    sightings.push({
      key: `queue:failed:${id}`,
      severity: newlyFailed >= 10 * MIN_FAILURES ? "major" : "minor",
      title: `${subject} has had ${newlyFailed} failed jobs within an hour`,
      detail: `It holds ${failed} in all${queue.failingMost ? `, most of them from the queue ${queue.failingMost}` : ""}. ${system.whenFailing?.replace("NAME", () => name)}`,
      facts: {
        kind: "state",
        cause: "exception",
        firstAt: failures[0]?.at,
        lastAt: failures.at(-1)?.at,
        series: `${series}:failed`,
      },
    });
  }

  const counts = { waiting: queue.isFailedList ? undefined : waiting, failed };

  const samples = Object.entries(counts).flatMap(([kind, value]): Sample[] =>
    value === undefined
      ? []
      : [
          {
            name: `${series}:${kind}`,
            label: `${system.title} ${name}: ${kind} jobs`,
            value,
            unit: "count",
          },
        ],
  );

  return { sightings, samples };
}

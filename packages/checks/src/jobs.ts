import { z } from "zod";
import { defineCheck } from "./check.js";
import type { JobRun, JobTarget } from "./settings.js";
import type { Sighting } from "./sighting.js";
import { describeDuration, quoted } from "./text.js";
import { MINUTE_MS } from "./time.js";

/** A job may start late by a tenth of its interval, within these bounds. */
const GRACE = { share: 0.1, minMs: MINUTE_MS, maxMs: 30 * MINUTE_MS };

/** A duration is judged against at least this many good runs. */
const MIN_HISTORY = 5;

const FAR = { longerFactor: 3, longerByMs: 30_000, shorterFactor: 5, shorterByMs: 10_000 };

function sight(job: JobTarget, problem: string, sighting: Omit<Sighting, "key">): Sighting[] {
  return [
    {
      ...sighting,
      key: `job:${job.name}:${problem}`,
      title: `The job ${job.name} ${sighting.title}`,
      facts: {
        cause: "separate",
        ...sighting.facts,
        kind: "state",
        series: `job:${job.name}:duration`,
      },
    },
  ];
}

function deadlineAfter(job: JobTarget, at: number): number {
  const dueAt = job.dueAfter(at);
  const intervalMs = job.dueAfter(dueAt) - dueAt;

  return dueAt + Math.min(Math.max(intervalMs * GRACE.share, GRACE.minMs), GRACE.maxMs);
}

/** A job that has never run is due one turn after it was first watched. */
function sightLate(job: JobTarget, watchedSince: number, now: number): Sighting[] {
  const last = job.runs.at(-1);
  const since = job.runningSince ?? last?.startedAt ?? watchedSince;

  // A run that has only just ended has checked in, even if it outlasted its turn.
  const endedAt = last ? last.startedAt + last.durationMs : since;
  const deadline = Math.max(deadlineAfter(job, since), endedAt + GRACE.minMs);
  const longestMs = Math.max(0, ...job.runs.map(({ durationMs }) => durationMs));

  if (now <= deadline + (job.runningSince ? longestMs : 0)) {
    return [];
  }

  const ago = describeDuration(now - since);
  const whenAbsent = last
    ? `It last ran ${ago} ago. Check that cron is running and still has its line.`
    : `It has never checked in. Run it as: watchd job ${job.name} -- COMMAND`;

  return sight(job, "late", {
    severity: "major",
    title: `is late (its schedule is ${job.schedule})`,
    detail: job.runningSince
      ? `It started ${ago} ago and never ended, so it hangs or was killed.`
      : whenAbsent,
    facts: { cause: "silence", firstAt: job.dueAfter(since) },
  });
}

function sightFailure(job: JobTarget, now: number): Sighting[] {
  const failures = job.runs.slice(job.runs.findLastIndex(({ exitCode }) => exitCode === 0) + 1);
  const last = failures.at(-1);

  if (!last) {
    return [];
  }

  const streak = failures.length > 1 ? ` The last ${failures.length} runs have failed.` : "";

  return sight(job, "failed", {
    severity: "major",
    title: `failed with exit code ${last.exitCode}`,
    detail: `It started ${describeDuration(now - last.startedAt)} ago.${streak} Its own output says why.`,
    facts: { cause: "exception", firstAt: failures[0]?.startedAt },
  });
}

/** Far from the median, and also beyond anything recent, so that a weekly long run is no news. */
function compare(
  durationMs: number,
  earlier: readonly JobRun[],
): { isLong: boolean; isShort: boolean; usual: string } {
  const sorted = earlier.map((run) => run.durationMs).sort((left, right) => left - right);
  const [min = 0, median = 0, max = 0] = [0, sorted.length >> 1, -1].map((index) =>
    sorted.at(index),
  );
  const isKnown = sorted.length >= MIN_HISTORY;

  return {
    isLong:
      isKnown &&
      durationMs > Math.max(median * FAR.longerFactor, median + FAR.longerByMs, max * 1.5),
    isShort:
      isKnown &&
      durationMs < Math.min(median / FAR.shorterFactor, median - FAR.shorterByMs, min / 1.5),
    usual: describeDuration(median),
  };
}

function sightDuration(job: JobTarget, now: number): Sighting[] {
  const good = job.runs.filter(({ exitCode }) => exitCode === 0);
  const runningMs = now - (job.runningSince ?? now);
  const lastMs = good.at(-1)?.durationMs ?? 0;
  const running = compare(runningMs, good);
  const { isLong, isShort, usual } = compare(lastMs, good.slice(0, -1));

  if (running.isLong) {
    const title = `has been running for ${describeDuration(runningMs)}, and usually takes ${running.usual}`;

    return sight(job, "duration", {
      severity: "minor",
      title,
      detail: "See what it is waiting for.",
    });
  }

  if (!isLong && !isShort) {
    return [];
  }

  return sight(job, "duration", {
    severity: "minor",
    title: `took ${describeDuration(lastMs)}, and usually takes ${usual}`,
    detail: isLong
      ? "See what it waited for."
      : "It ended without an error, so check that it did its work.",
  });
}

export const jobsCheck = defineCheck({
  id: "jobs",
  declaration: {
    title: "Jobs",
    needs:
      "Name each job in `jobs`, with an interval or a cron expression, and run it as `watchd job NAME -- COMMAND`.",
    raises: {
      "job:*:late":
        "It has not checked in on time, allowing a tenth of its interval, from 1 to 30 minutes. This is major.",
      "job:*:failed": "Its last run ended with an exit code other than 0. This is major.",
      "job:*:duration":
        "After five good runs, one takes three times as long as usual and 30 s more, or a fifth as long and 10 s less. This is minor.",
    },
  },
  state: z.object({ watchedSince: z.number(), sampledUntil: z.number() }),
  targets: ({ settings }) => settings.jobs.map(({ name }) => name),

  async look({ settings, target, now, state = { watchedSince: now, sampledUntil: 0 } }) {
    const job = settings.jobs.find(({ name }) => name === target) as JobTarget;
    const last = job.runs.at(-1);
    const late = sightLate(job, state.watchedSince, now);

    return {
      sightings: [
        ...late,
        ...sightFailure(job, now),
        ...(late.length > 0 ? [] : sightDuration(job, now)),
      ],
      samples: job.runs
        .filter(({ startedAt }) => startedAt > state.sampledUntil)
        .map((run) => ({
          name: `job:${target}:duration`,
          value: run.durationMs,
          unit: "ms",
          at: run.startedAt,
        })),
      state: { ...state, sampledUntil: last?.startedAt ?? 0 },
      summary: `Job ${quoted(target)}: ${last ? `last run ${describeDuration(now - last.startedAt)} ago` : "no run yet"}`,
    };
  },
});

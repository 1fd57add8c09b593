import { DAY_MS, HOUR_MS } from "../clock.js";
import { isFresh } from "../findings/finding.js";
import { advanceFindings } from "../findings/lifecycle.js";
import { retryAt } from "../scheduler/backoff.js";
import type { ActiveRun } from "./active-run.js";
import { type Course, observationOf } from "./course.js";
import type { Recollection } from "./recollect.js";

/** Why a scheduled run leaves the model asleep after its probe, or `undefined` to wake it. */
export function reasonToSleep(
  run: ActiveRun,
  course: Course,
  { findings: known, track }: Recollection,
): Course["skipped"] {
  const { agent } = run;

  if (run.trigger !== "schedule" || !agent.probe) {
    return undefined;
  }

  const observation = observationOf(run, course);
  const { findings, changes } = advanceFindings(known, observation);

  if (changes.some(isFresh)) {
    return undefined;
  }

  const isOverdue = observation.now - track.quietSince >= agent.maxQuietMs;

  if (!isOverdue && !findings.some(({ isNew }) => isNew)) {
    return "nothing_new";
  }

  const longestWaitMs = track.thinkFailures?.wasCostly ? DAY_MS : HOUR_MS;
  const mayRetryAt = retryAt(agent, track.thinkFailures, longestWaitMs);

  return observation.now < mayRetryAt ? "backing_off" : undefined;
}

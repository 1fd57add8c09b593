import { retryAt } from "../../agenda/backoff.js";
import { isFresh } from "../../records/findings/finding.js";
import { advanceFindings } from "../../records/findings/lifecycle.js";
import { DAY_MS, HOUR_MS } from "../../util/clock.js";
import type { ActiveRun } from "../active-run.js";
import { observationOf } from "../conclusions.js";
import type { PreviousState, RunResults } from "../results.js";

/** Why a scheduled run leaves the model asleep after its probe, or `undefined` to wake it. */
export function reasonToSkipModel(
  run: ActiveRun,
  { findings: known, stats }: PreviousState,
): RunResults["skipped"] {
  const { agent } = run;

  if (!run.kind.isUnattended || !agent.probe) {
    return undefined;
  }

  const observation = observationOf(run);
  const { findings, changes } = advanceFindings(known, observation);

  if (changes.some(isFresh)) {
    return undefined;
  }

  const isOverdue = observation.now - stats.quietSince >= agent.maxQuietMs;

  if (!isOverdue && !findings.some(({ isNew }) => isNew)) {
    return "nothing_new";
  }

  const longestWaitMs = stats.thinkFailures?.wasCostly ? DAY_MS : HOUR_MS;
  const mayRetryAt = retryAt(agent, stats.thinkFailures, longestWaitMs);

  return observation.now < mayRetryAt ? "backing_off" : undefined;
}

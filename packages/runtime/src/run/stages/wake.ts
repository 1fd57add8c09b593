import { retryAt } from "../../agenda/backoff.js";
import { isFresh } from "../../records/findings/finding.js";
import { MAX_WAKES_PER_HOUR } from "../../state/agent-state.js";
import { DAY_MS, HOUR_MS } from "../../util/clock.js";
import type { ActiveRun } from "../active-run.js";
import type { PreviousState, RunResults } from "../results.js";

/** Why a scheduled run leaves the model asleep after its probe, or `undefined` to wake it. */
export function reasonToSkipModel(run: ActiveRun, { stats }: PreviousState): RunResults["skipped"] {
  const { agent } = run;

  if (!run.kind.isUnattended || !agent.probe) {
    return undefined;
  }

  const { findings, recorded } = run.results;
  const now = run.now();
  const wakes = (stats.wokeAt ?? []).filter((at) => Math.abs(now - at) < HOUR_MS);
  const overLimit = wakes.length >= MAX_WAKES_PER_HOUR ? "wake_limit" : undefined;

  if (recorded?.changes.some(isFresh)) {
    return overLimit;
  }

  const isOverdue = now - stats.quietSince >= agent.maxQuietMs;

  if (!isOverdue && !findings.some(({ isNew }) => isNew)) {
    return "nothing_new";
  }

  const longestWaitMs = stats.thinkFailures?.wasCostly ? DAY_MS : HOUR_MS;
  const mayRetryAt = retryAt(agent, stats.thinkFailures, longestWaitMs);

  return now < mayRetryAt ? "backing_off" : overLimit;
}

import { retryAt } from "../../agenda/backoff.js";
import { isFresh } from "../../records/findings/finding.js";
import { quietUntil } from "../../records/quiet.js";
import { MAX_WAKES_PER_HOUR } from "../../state/agent-state.js";
import type { StoreContext } from "../../state/context.js";
import { DAY_MS, HOUR_MS } from "../../util/clock.js";
import type { ActiveRun } from "../active-run.js";
import type { PreviousState, RunResults } from "../results.js";

/** Reviews leave the hour's last wake for an incident. */
const MAX_REVIEWS_PER_HOUR = MAX_WAKES_PER_HOUR - 1;

function hasFreshNews({ recorded }: RunResults): boolean {
  return recorded?.changes.some((change) => isFresh(change) && change.finding.isNew) === true;
}

/** Why the model is wanted, the most pressing reason first. A lead waits out a quiet window. */
async function reasonToWake(
  { store }: StoreContext,
  run: ActiveRun,
  { stats }: PreviousState,
): Promise<RunResults["wokenBy"]> {
  const { findings, leads } = run.results;

  if (hasFreshNews(run.results) || findings.some(({ isNew }) => isNew)) {
    return "finding";
  }

  if (run.now() - stats.quietSince >= run.agent.maxQuietMs) {
    return "max_quiet";
  }

  return leads.length > 0 && !(await quietUntil(store, run.now())) ? "lead" : undefined;
}

/** Decides whether a scheduled run asks the model after its probe. If not, `results.skipped` says why. */
export async function wake(
  context: StoreContext,
  run: ActiveRun,
  previous: PreviousState,
): Promise<void> {
  const { agent, results } = run;
  const { thinkFailures, wokeAt = [] } = previous.stats;

  if (!run.kind.isUnattended || !agent.probe) {
    return;
  }

  const now = run.now();
  const reason = await reasonToWake(context, run, previous);
  const wakes = wokeAt.filter((at) => Math.abs(now - at) < HOUR_MS).length;
  const mayRetryAt = retryAt(agent, thinkFailures, thinkFailures?.wasCostly ? DAY_MS : HOUR_MS);

  if (!reason) {
    results.skipped = "nothing_new";
  } else if (now < mayRetryAt && !hasFreshNews(results)) {
    results.skipped = "backing_off";
  } else if (wakes >= (reason === "lead" ? MAX_REVIEWS_PER_HOUR : MAX_WAKES_PER_HOUR)) {
    results.skipped = "wake_limit";
  } else {
    results.wokenBy = reason;
  }
}

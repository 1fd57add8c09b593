import type { RunRecord } from "@watch/store";
import type { Notices } from "../records/alerts/notices.js";
import { describeProgress, loadPlan } from "../records/plans/plan.js";
import { detailsOf } from "../state/run-record.js";

/** Tells the owner what a run that was cut off may have changed, and gives that for its record. */
export async function reportInterruption(notices: Notices, run: RunRecord): Promise<string> {
  const { approves, actions = [] } = detailsOf(run);
  const plan = approves ? await loadPlan(notices.tables, approves) : undefined;

  if (plan) {
    const progress = describeProgress(plan.calls);

    notices.warn(`The approved plan ${plan.runId} was interrupted. ${progress}`);

    return progress;
  }

  if (actions.length === 0) {
    return "";
  }

  const begun = `It had begun to act, with ${actions.join("; ")}.`;

  notices.warn(`The run ${run.id} was interrupted. ${begun}`);

  return begun;
}

import type { RunRecord } from "@watch/store";
import type { Notices } from "../alerts/notices.js";
import { describeProgress, loadPlan } from "../plans/plan.js";
import type { StoredDetails } from "./active-run.js";

/** Tells the owner what a run that was cut off may have changed, and gives that for its record. */
export async function reportInterruption(notices: Notices, run: RunRecord): Promise<string> {
  const { approves, actions = [] } = run.details as StoredDetails;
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

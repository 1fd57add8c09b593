import { executePlan } from "../commands/approve.js";
import { WatchError } from "../contracts/watch-error.js";
import type { MessageContext } from "../messages/context.js";
import { announce } from "../records/alerts/notices.js";
import { listPlans, loadPlan, type StoredPlan, savePlan } from "../records/plans/plan.js";
import type { Runtime } from "../run/runtime.js";

/** The approver is elsewhere, so the refusal is announced, and the plan waits again. */
function handBack(context: MessageContext, { runId }: StoredPlan, reason: string): Promise<void> {
  return announce(context, async (notices) => {
    const { tables } = notices;
    const plan = await loadPlan(tables, runId);

    if (plan?.state === "queued") {
      await savePlan(tables, { ...plan, state: "pending", decidedBy: undefined });
      await tables.runs.update(runId, { status: "pending" });
      notices.warn(`The approved plan ${runId} was refused by its host. ${reason}`);
    }
  });
}

/** Runs the plans that this host proposed and that were approved on another. */
export async function runQueuedPlans(runtime: Runtime): Promise<void> {
  for (const plan of await listPlans(runtime.store, { state: "queued", host: runtime.host })) {
    try {
      await executePlan(runtime, plan, runtime.closed);
    } catch (error) {
      if (!(error instanceof WatchError)) {
        throw error;
      }

      await handBack(runtime, plan, error.message);
    }
  }
}

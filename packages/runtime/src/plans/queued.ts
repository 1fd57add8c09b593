import { announce } from "../alerts/notices.js";
import type { Runtime } from "../runtime.js";
import { WatchError } from "../watch-error.js";
import { executePlan } from "./approve.js";
import { listPlans, loadPlan, type StoredPlan, savePlan } from "./plan.js";

/** The approver is elsewhere, so the refusal is announced, and the plan waits again. */
function handBack(runtime: Runtime, { runId }: StoredPlan, reason: string): Promise<void> {
  return announce(runtime, async (notices) => {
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

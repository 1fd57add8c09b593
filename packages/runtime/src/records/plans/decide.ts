import type { Tables } from "@watch/store";
import type { DecisionOptions } from "../../contracts/watch.js";
import { WatchError } from "../../contracts/watch-error.js";
import type { StoreContext } from "../../state/context.js";
import { findRun } from "../../state/find-run.js";
import { isoTime } from "../../util/text.js";
import { rateAutomatically } from "../ratings/rate.js";
import { closePlan, listPlans, loadPlan, type PlanState, type StoredPlan } from "./plan.js";

async function describeFate(tables: Tables, plan: StoredPlan): Promise<string> {
  const lastRun = await tables.runs.get(plan.executionId ?? plan.runId);
  const trouble = lastRun?.error ? ` ${lastRun.error}` : "";
  const hasFailed = ["error", "incomplete", "interrupted"].includes(lastRun?.status ?? "");
  const by = plan.decidedBy ? ` by ${plan.decidedBy}` : "";

  const fates: Record<PlanState, string> = {
    pending: "still waits for approval",
    queued: `was already approved${by}, and waits for ${plan.host} to run it`,
    approved: `was already approved${by}, and ${hasFailed ? "failed in" : "ran as"} ${plan.executionId}`,
    rejected: `was already rejected${by}`,
    superseded: "was superseded",
    expired: `expired at ${isoTime(plan.expiresAt)}, so nothing ran`,
  };

  return `The plan ${plan.runId} ${fates[plan.state]}.${trouble}`;
}

/** The plan as it is now, if it is still in that state. Else says what really happened to it. */
export async function requirePlan(
  tables: Tables,
  runId: string,
  state: PlanState,
): Promise<StoredPlan> {
  const plan = await loadPlan(tables, runId);

  if (!plan) {
    throw new WatchError("refused", `${runId} proposed no plan, or its plan has been pruned.`);
  }

  if (plan.state !== state) {
    throw new WatchError("refused", await describeFate(tables, plan));
  }

  return plan;
}

export async function expirePlans({ store, clock }: StoreContext): Promise<void> {
  async function overdue(tables: Tables): Promise<StoredPlan[]> {
    const waiting = [
      ...(await listPlans(tables, { state: "pending" })),
      ...(await listPlans(tables, { state: "queued" })),
    ];

    return waiting.filter(({ expiresAt }) => expiresAt <= clock.now());
  }

  if ((await overdue(store)).length > 0) {
    await store.transaction(async (tables) => {
      for (const plan of await overdue(tables)) {
        await closePlan(tables, plan, "expired");
      }
    });
  }
}

/** The pending plan that the owner means, and was shown. */
export async function findPendingPlan(
  context: StoreContext,
  idPrefix: string,
  digest?: string,
): Promise<StoredPlan> {
  await expirePlans(context);

  const { id } = await findRun(context.store, idPrefix);
  const plan = await requirePlan(context.store, id, "pending");

  if (digest !== undefined && digest !== plan.digest) {
    throw new WatchError("refused", `The plan ${id} is not the one that was shown.`);
  }

  return plan;
}

/** Gives the run's whole id. */
export async function reject(
  context: StoreContext,
  idPrefix: string,
  { by, digest }: DecisionOptions,
): Promise<string> {
  const { runId } = await findPendingPlan(context, idPrefix, digest);

  await context.store.transaction(async (tables) => {
    const plan = await requirePlan(tables, runId, "pending");
    const at = context.clock.now();

    await closePlan(tables, { ...plan, decidedBy: by }, "rejected");
    await rateAutomatically(tables, {
      runId,
      value: "neutral",
      source: "plan",
      note: "the plan was rejected",
      at,
    });
  });

  return runId;
}

import type { Tables } from "@watch/store";
import type { Verification } from "../contracts/run.js";
import type { DecisionOptions, RunOptions } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import type { Agent } from "../project/agent.js";
import { findPendingPlan, requirePlan } from "../records/plans/decide.js";
import { closePlan, type PlanState, type StoredPlan, savePlan } from "../records/plans/plan.js";
import { rateAutomatically } from "../records/ratings/rate.js";
import type { RunRequest } from "../run/active-run.js";
import { runLockOf } from "../run/claim.js";
import { executeRun } from "../run/execute.js";
import { RUN_KINDS } from "../run/kind.js";
import type { Runtime } from "../run/runtime.js";
import { carryOut, prepareSteps } from "../run/stages/carry-out.js";
import { investigate } from "../run/stages/investigate.js";
import { runVerifier, verify } from "../run/stages/verify.js";
import { openCapabilities } from "../run/toolbox/capabilities.js";
import { liveHolder } from "../state/lease.js";
import { agentKeyOf } from "../state/state-table.js";
import { SECOND_MS, sleep } from "../util/clock.js";
import { requireFundedModel, unchangedAgent } from "./check-plan.js";

const BUSY_PATIENCE_MS = 30 * SECOND_MS;
const BUSY_POLL_MS = 100;

interface Approval {
  runtime: Runtime;
  plan: StoredPlan;
  request: RunRequest & { signal: AbortSignal };
  before: Verification | undefined;
}

/** A probe may be running just now. The owner should not have to press twice for that. */
async function waitUntilIdle(
  runtime: Runtime,
  agent: Agent,
  plan: StoredPlan,
  signal: AbortSignal,
): Promise<void> {
  const lock = runLockOf(agentKeyOf(agent, runtime.host));
  const giveUpAt = Date.now() + BUSY_PATIENCE_MS;

  while (Date.now() < giveUpAt && !signal.aborted && (await liveHolder(runtime.store, lock))) {
    await requirePlan(runtime.store, plan.runId, plan.state);
    await sleep(BUSY_POLL_MS, signal);
  }
}

async function runCalls({ runtime, plan, request, before }: Approval): Promise<string> {
  const { agent, signal } = request;
  const project = runtime.project();
  const opened: { number: number; url: string }[] = [];
  const available = await openCapabilities(runtime, project, agent, {
    signal,
    onPullRequest: (made) => opened.push(made),
  });

  try {
    const steps = await prepareSteps({ project, agent, available, signal }, plan);

    return await executeRun(runtime, request, async (run) => {
      run.results.before = before;
      run.results.work = await carryOut(run, plan.runId, steps);
      run.results.pullRequests.push(...opened);

      if (run.results.work.error) {
        run.signal.throwIfAborted();
      } else {
        run.results.after = await verify(run, "after");
      }
    });
  } finally {
    await available.close();
  }
}

async function resumeModel({ runtime, plan, request, before }: Approval): Promise<string> {
  const { agent } = request;

  await requireFundedModel(runtime, agent);

  const resume = { conversation: plan.conversation, hasLiveTools: plan.liveTools.length > 0 };

  return executeRun(runtime, { ...request, resume }, async (run) => {
    run.results.before = before;

    await investigate(runtime, run);

    // No model answered, so nothing came of the approval, and it can be given again.
    if (!run.results.thought?.turns && run.results.thought?.ending !== "finished") {
      await run.persist(async (tables) => {
        await savePlan(tables, { ...plan, state: "pending" });
        await tables.runs.update(plan.runId, { status: "pending" });
      });
    }
  });
}

/** Rechecks all that a pending or queued plan rests on, then runs it once. Gives the run to show. */
export async function executePlan(
  runtime: Runtime,
  plan: StoredPlan,
  signal: AbortSignal,
): Promise<string> {
  const project = runtime.reload();
  const agent = unchangedAgent(project, plan);

  async function close(
    tables: Tables,
    state: Exclude<PlanState, "pending">,
    { executionId, reason }: { executionId?: string; reason?: string },
  ): Promise<void> {
    await requirePlan(tables, plan.runId, plan.state);
    await closePlan(tables, { ...plan, executionId }, state, reason);
  }

  await waitUntilIdle(runtime, agent, plan, signal);

  const before = await runVerifier(project, agent, signal);

  if (before?.error) {
    throw new WatchError("refused", `Nothing ran. ${before.error}`);
  }

  if (before?.passed) {
    const reason = "The verify command passed by the time of the approval, so nothing ran.";

    await runtime.store.transaction((tables) => close(tables, "superseded", { reason }));

    return plan.runId;
  }

  const request: Approval["request"] = {
    agent,
    kind: RUN_KINDS.approval,
    approves: plan.runId,
    signal,

    async onClaim(tables, executionId) {
      await close(tables, "approved", { executionId });
      await rateAutomatically(tables, {
        runId: plan.runId,
        value: "useful",
        source: "plan",
        note: "the plan was approved",
        at: runtime.clock.now(),
      });
    },
  };

  const approval = { runtime, plan, request, before };

  try {
    return await (plan.calls.length > 0 ? runCalls(approval) : resumeModel(approval));
  } catch (error) {
    // When someone else approved first, that is the true reason for any refusal.
    if (error instanceof WatchError) {
      await requirePlan(runtime.store, plan.runId, plan.state);
    }

    throw error;
  }
}

/** A plan runs on the host that proposed it. Approved elsewhere, it is queued for that host. */
export async function approve(
  runtime: Runtime,
  idPrefix: string,
  options: DecisionOptions & RunOptions,
): Promise<string> {
  const plan = {
    ...(await findPendingPlan(runtime, idPrefix, options.digest)),
    decidedBy: options.by,
  };

  if (plan.host === runtime.host) {
    return executePlan(
      runtime,
      plan,
      AbortSignal.any([runtime.closed, options.signal ?? runtime.closed]),
    );
  }

  await runtime.store.transaction(async (tables) => {
    await requirePlan(tables, plan.runId, "pending");
    await closePlan(tables, plan, "queued");
  });

  return plan.runId;
}

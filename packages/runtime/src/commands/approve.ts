import type { Tables } from "@watch/store";
import { moneyLeftFor, readLedger } from "../budget/ledger.js";
import type { Verification } from "../contracts/run.js";
import type { DecisionOptions, RunOptions } from "../contracts/watch.js";
import { WatchError } from "../contracts/watch-error.js";
import type { Agent } from "../project/agent.js";
import { findAgent, proposingAgent } from "../project/find-agent.js";
import { modelsFor } from "../project/models.js";
import type { Project } from "../project/project.js";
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

const BUSY_PATIENCE_MS = 30 * SECOND_MS;
const BUSY_POLL_MS = 100;

interface Approval {
  runtime: Runtime;
  plan: StoredPlan;
  request: RunRequest & { signal: AbortSignal };
  before: Verification | undefined;
}

/**
 * In format 1 the hash covered a built-in probe's code, so it cannot be compared after an upgrade.
 * Such a plan's exact calls are still checked against what the agent may do now.
 */
function isSameAgent({ hash, probe }: Agent, { agentHash, format }: StoredPlan): boolean {
  const isBuiltIn = probe !== undefined && ("checks" in probe || probe.isBundled === true);

  return hash === agentHash || (format === 1 && isBuiltIn);
}

function unchangedAgent(project: Project, plan: StoredPlan): Agent {
  // It has no file that could have changed.
  if (plan.agent === "ask") {
    return proposingAgent(project, "");
  }

  const agent = project.agents.some(({ name }) => name === plan.agent)
    ? findAgent(project, plan.agent)
    : undefined;

  if (!agent || !isSameAgent(agent, plan) || (agent.goal?.hash ?? null) !== plan.goalHash) {
    const changed = agent && isSameAgent(agent, plan) ? "goal" : "agent";

    throw new WatchError(
      "refused",
      `Nothing ran: the ${changed} has changed since ${plan.runId} was proposed. Run it again.`,
    );
  }

  return agent;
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
  const ledger = await readLedger(runtime, runtime.store);

  if (
    modelsFor(runtime, agent).length === 0 ||
    moneyLeftFor(runtime.project(), agent, ledger).nanoUsd <= 0
  ) {
    throw new WatchError(
      "refused",
      "Resuming this plan needs a model, and money left today. It still waits.",
    );
  }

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
    executionId?: string,
  ): Promise<void> {
    await requirePlan(tables, plan.runId, plan.state);
    await closePlan(tables, { ...plan, executionId }, state);
  }

  await waitUntilIdle(runtime, agent, plan, signal);

  const before = await runVerifier(project, agent, signal);

  if (before?.error) {
    throw new WatchError("refused", `Nothing ran. ${before.error}`);
  }

  if (before?.passed) {
    await runtime.store.transaction((tables) => close(tables, "superseded"));

    return plan.runId;
  }

  const request: Approval["request"] = {
    agent,
    kind: RUN_KINDS.approval,
    approves: plan.runId,
    signal,

    async onClaim(tables, executionId) {
      await close(tables, "approved", executionId);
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

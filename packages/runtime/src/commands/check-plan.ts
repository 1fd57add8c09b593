import { moneyLeftFor, readLedger } from "../budget/ledger.js";
import { WatchError } from "../contracts/watch-error.js";
import type { Agent } from "../project/agent.js";
import { findAgent, proposingAgent } from "../project/find-agent.js";
import { modelsFor } from "../project/models.js";
import type { Project } from "../project/project.js";
import { findPendingPlan } from "../records/plans/decide.js";
import type { StoredPlan } from "../records/plans/plan.js";
import type { Runtime } from "../run/runtime.js";
import { prepareSteps } from "../run/stages/carry-out.js";
import { openCapabilities } from "../run/toolbox/capabilities.js";

/**
 * In format 1 the hash covered a built-in probe's code, so it cannot be compared after an upgrade.
 * Such a plan's exact calls are still checked against what the agent may do now.
 */
function isSameAgent({ hash, probe }: Agent, { agentHash, format }: StoredPlan): boolean {
  const isBuiltIn = probe !== undefined && ("checks" in probe || probe.isBundled === true);

  return hash === agentHash || (format === 1 && isBuiltIn);
}

export function unchangedAgent(project: Project, plan: StoredPlan): Agent {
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

export async function requireFundedModel(runtime: Runtime, agent: Agent): Promise<void> {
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
}

async function requireRunnable(runtime: Runtime, plan: StoredPlan): Promise<void> {
  const project = runtime.project();
  const agent = unchangedAgent(project, plan);
  const signal = runtime.closed;

  if (plan.calls.length === 0) {
    return requireFundedModel(runtime, agent);
  }

  // Opening the agent's capabilities would start its MCP servers.
  if (Object.keys(agent.mcpServers).length === 0) {
    const available = await openCapabilities(runtime, project, agent, { signal });

    await prepareSteps({ project, agent, available, signal }, plan).finally(available.close);
  }
}

/** Why approving would be refused now, if it would. Only a plan's own host can judge its files. */
export async function checkPlan(runtime: Runtime, idPrefix: string): Promise<string | null> {
  try {
    const plan = await findPendingPlan(runtime, idPrefix);

    if (plan.host === runtime.host) {
      await requireRunnable(runtime, plan);
    }

    return null;
  } catch (error) {
    if (error instanceof WatchError && error.code !== "usage") {
      return error.message;
    }

    throw error;
  }
}

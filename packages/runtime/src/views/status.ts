import { relative } from "node:path";
import type { RunRecord } from "@watch/store";
import { standingConditions } from "../alerts/conditions.js";
import { parseCondition } from "../alerts/kinds.js";
import { groupBy } from "../lists.js";
import { toUsd } from "../money.js";
import { listPlans } from "../plans/plan.js";
import { holds } from "../portfolio/holds.js";
import { MAX_COUNTED_UNRATED } from "../portfolio/inputs.js";
import { type Ledger, readLedger, totalNanoUsd } from "../portfolio/ledger.js";
import type { Agent } from "../project/agent.js";
import { modelsFor, nameOfModel } from "../run/models.js";
import type { Runtime } from "../runtime.js";
import { readAgenda } from "../scheduler/agenda.js";
import { readHostStatus } from "../scheduler/fleet/hosts.js";
import { readSchedulerStatus } from "../scheduler/presence.js";
import { isoTime } from "../text.js";
import type { AgentStatus, RunBrief, Status } from "./overview.js";
import type { RunStatus, Verdict } from "./run.js";
import { costOf, toUndelivered, UNDELIVERED_STATES } from "./to-run.js";

const MAX_LISTED_UNDELIVERED = 100;

function toBrief(run: RunRecord): RunBrief {
  return {
    id: run.id,
    status: run.status as RunStatus,
    verdict: run.verdict as Verdict | null,
    cost_usd: costOf(run),
    started_at: isoTime(run.startedAt),
  };
}

function modelOf(runtime: Runtime, agent: Agent): string | null {
  try {
    const [model] = modelsFor(runtime, agent);

    return model ? nameOfModel(model) : null;
  } catch {
    // Its key is missing, which a run and `doctor` both report.
    return agent.model ?? runtime.project().settings.model ?? null;
  }
}

async function readAgents(
  runtime: Runtime,
  ledger: Ledger,
  recentRuns: number,
): Promise<AgentStatus[]> {
  const { store } = runtime;
  const { agents, dir } = runtime.project();
  const slots = new Map((await readAgenda(runtime, store)).map((slot) => [slot.agent.name, slot]));
  const reasons = new Map((await holds.list(store)).map(({ name, value }) => [name, value.reason]));
  const spend = groupBy(ledger.spent, ({ agent }) => agent);

  async function describe(agent: Agent): Promise<AgentStatus> {
    const slot = slots.get(agent.name);
    const spent = spend.get(agent.name) ?? [];

    return {
      name: agent.name,
      file: relative(dir, agent.path),
      goal: agent.goal?.name ?? null,
      authority: agent.authority,
      schedule: agent.schedule?.text ?? null,
      model: modelOf(runtime, agent),
      budget_usd: agent.budgetUsd ?? null,
      critical: agent.critical,
      paused: slot?.isPaused ?? false,
      next_due_at: slot ? isoTime(slot.dueAt) : null,
      held: (slot && reasons.get(agent.name)) ?? null,
      spent_today_usd: spent.some(({ hasUnknownCost }) => hasUnknownCost)
        ? null
        : toUsd(totalNanoUsd(spent)),
      recent_runs: (await store.runs.list({ agent: agent.name, limit: recentRuns })).map(toBrief),
    };
  }

  return Promise.all(agents.map(describe));
}

export async function readStatus(runtime: Runtime, recentRuns = 1): Promise<Status> {
  const { store } = runtime;
  const { settings, problems, warnings } = runtime.project();
  const ledger = await readLedger(runtime, store);
  const unrated = await store.runs.list({ awaitsRating: true, limit: MAX_COUNTED_UNRATED });
  const undelivered = await store.outbox.list({
    states: UNDELIVERED_STATES,
    limit: MAX_LISTED_UNDELIVERED,
  });
  const conditions = await standingConditions(store);

  return {
    now: isoTime(ledger.now),
    host: runtime.host,
    timezone: settings.timezone,
    scheduler: await readSchedulerStatus(runtime),
    hosts: await readHostStatus(runtime),
    daily_budget_usd: settings.dailyBudgetUsd ?? null,
    spent_today_usd: toUsd(totalNanoUsd(ledger.spent)),
    has_unknown_cost: ledger.spent.some(({ hasUnknownCost }) => hasUnknownCost),
    channels: runtime.reporters().map(({ name }) => name),
    agents: await readAgents(runtime, ledger, recentRuns),
    open_findings: (await store.findings.list({ states: ["open"] })).length,
    pending_plans: (await listPlans(store, { state: "pending" })).length,
    unrated_runs: unrated.length,
    undelivered: undelivered.map(toUndelivered),
    problems: problems.map(({ file, message }) => ({ file, message })),
    warnings: [...warnings],
    alerts: conditions
      .filter((condition) => parseCondition(condition).kind !== "file")
      .map(({ text, since }) => ({ text, since: isoTime(since) })),
  };
}

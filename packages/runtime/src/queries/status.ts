import { relative } from "node:path";
import type { RunRecord } from "@watch/store";
import { readAgenda } from "../agenda/agenda.js";
import { readHostStatus } from "../agenda/hosts.js";
import { readSchedulerStatus } from "../agenda/scheduler-lease.js";
import { holds } from "../budget/holds.js";
import { MAX_COUNTED_UNRATED } from "../budget/inputs.js";
import { type Ledger, readLedger, totalNanoUsd } from "../budget/ledger.js";
import type { AgentStatus, RunBrief, Status } from "../contracts/overview.js";
import { isCutOff } from "../messages/channel-state.js";
import type { MessageContext } from "../messages/context.js";
import type { Agent } from "../project/agent.js";
import { type ModelContext, modelsFor, nameOfModel } from "../project/models.js";
import { standingConditions } from "../records/alerts/conditions.js";
import { parseCondition } from "../records/alerts/kinds.js";
import { listPlans } from "../records/plans/plan.js";
import { quietUntil } from "../records/quiet.js";
import { outcomeOf } from "../state/run-record.js";
import { groupBy } from "../util/lists.js";
import { costOf, toUsd } from "../util/money.js";
import { isoTime } from "../util/text.js";
import { readHealth } from "./health.js";
import { toUndelivered, UNDELIVERED_STATES } from "./to-run.js";

const MAX_LISTED_UNDELIVERED = 100;

function toBrief(run: RunRecord): RunBrief {
  return {
    id: run.id,
    ...outcomeOf(run),
    cost_usd: costOf(run),
    started_at: isoTime(run.startedAt),
  };
}

function modelOf(context: ModelContext, agent: Agent): string | null {
  try {
    const [model] = modelsFor(context, agent);

    return model ? nameOfModel(model) : null;
  } catch {
    // Its key is missing, which a run and `doctor` both report.
    return agent.model ?? context.project().settings.model ?? null;
  }
}

async function readAgents(
  context: MessageContext & ModelContext,
  ledger: Ledger,
  recentRuns: number,
): Promise<AgentStatus[]> {
  const { store } = context;
  const { agents, dir } = context.project();
  const slots = new Map((await readAgenda(context, store)).map((slot) => [slot.agent.name, slot]));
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
      model: modelOf(context, agent),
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

export async function readStatus(
  context: MessageContext & ModelContext,
  recentRuns = 1,
): Promise<Status> {
  const { store } = context;
  const { settings, problems, warnings } = context.project();
  const ledger = await readLedger(context, store);
  const unrated = await store.runs.list({ awaitsRating: true, limit: MAX_COUNTED_UNRATED });
  const undelivered = await store.outbox.list({
    states: UNDELIVERED_STATES,
    limit: MAX_LISTED_UNDELIVERED,
  });
  const conditions = await standingConditions(store);

  const quietEnd = await quietUntil(store, ledger.now);

  const status = {
    quiet_until: quietEnd === undefined ? null : isoTime(quietEnd),
    now: isoTime(ledger.now),
    host: context.host,
    timezone: settings.timezone,
    scheduler: await readSchedulerStatus(context),
    hosts: await readHostStatus(context),
    daily_budget_usd: settings.dailyBudgetUsd ?? null,
    spent_today_usd: toUsd(totalNanoUsd(ledger.spent)),
    has_unknown_cost: ledger.spent.some(({ hasUnknownCost }) => hasUnknownCost),
    channels: context.reporters().map(({ name }) => name),
    agents: await readAgents(context, ledger, recentRuns),
    open_incidents: (await store.incidents.list()).length,
    open_findings: (await store.findings.list({ states: ["open"] })).length,
    pending_plans: (await listPlans(store, { state: "pending" })).length,
    unrated_runs: unrated.length,
    is_cut_off: await isCutOff(context),
    undelivered: undelivered.map(toUndelivered),
    problems: problems.map(({ file, message }) => ({ file, message })),
    warnings: [...warnings],
    alerts: conditions
      .filter((condition) => parseCondition(condition).kind !== "file")
      .map(({ text, since }) => ({ text, since: isoTime(since) })),
  };

  return { health: await readHealth(context, status), ...status };
}

import type { BudgetContext } from "../budget/context.js";
import { refusalByCap } from "../budget/decide.js";
import { type Demand, readInputs } from "../budget/inputs.js";
import {
  moneyLeftFor,
  readLedger,
  runBudgetNanoUsd,
  totalNanoUsd,
  withDefaultCap,
} from "../budget/ledger.js";
import { readShortfalls } from "../budget/shortfalls.js";
import type { Portfolio, PortfolioEntry } from "../contracts/overview.js";
import { toUsd } from "../util/money.js";
import { isoTime, plural } from "../util/text.js";
import { spendOf } from "./costs.js";

/** "Not due" alone would be all that the owner reads for most of the day. */
function outlookOf({ slot, hosts }: Demand, plannedRuns: number, dayEnd: number): string {
  if (hosts === 0) {
    return `no money is held for it while its host ${slot.host} is away`;
  }

  if (slot.dueAt >= dayEnd) {
    return "not due again today";
  }

  if (plannedRuns > 0) {
    const need = slot.startsFree ? "should it need the model" : "when it is due";

    return `${plural(plannedRuns, "run")} funded today, ${need}`;
  }

  return slot.startsFree
    ? `its ${slot.agent.probe ? "probe" : "verifier"} is free: it asks when it needs the model`
    : "too little is left for it today, after the agents ahead of it";
}

export async function readPortfolio(context: BudgetContext): Promise<Portfolio> {
  const project = context.project();
  const { dailyBudgetUsd, maxPending, maxUnrated } = project.settings;
  const ledger = await readLedger(context, context.store);
  const { input, history, demands } = await readInputs(context, context.store, ledger, new Set());

  const dueTimes = new Map(input.agents.map(({ name, dueAt }) => [name, dueAt]));
  const shortfalls = await readShortfalls(context.store, ledger.day);
  const decisions = dailyBudgetUsd === undefined ? [] : context.allocate(input);

  const entries = decisions.flatMap((decision): PortfolioEntry[] => {
    const { agent: name, score, admit, code, reason, plannedRuns = 0, expectedCost = 0 } = decision;
    const demand = demands.get(name);

    if (!demand) {
      return [];
    }

    const { agent, dueAt } = demand.slot;
    const refusal = admit
      ? refusalByCap(withDefaultCap(project), agent, ledger, shortfalls.get(name))
      : undefined;
    const reserveNanoUsd =
      agent.budgetUsd === undefined
        ? Math.min(runBudgetNanoUsd(agent), moneyLeftFor(project, agent, ledger).nanoUsd)
        : runBudgetNanoUsd(agent);

    return [
      {
        agent: name,
        goal: agent.goal?.name ?? null,
        score,
        reserve_usd: toUsd(reserveNanoUsd),
        admit: (admit && !refusal) || (code === "not_due" && plannedRuns > 0),
        reason:
          code === "not_due"
            ? outlookOf(demand, plannedRuns, ledger.dayEnd)
            : (refusal?.reason ?? reason),
        next_due_at: demand.hosts > 0 ? isoTime(dueTimes.get(name) ?? dueAt) : null,
        planned_runs: plannedRuns,
        planned_usd: plannedRuns * expectedCost,
        cost_per_useful_usd: spendOf(name, history.get(name) ?? []).cost_per_useful_usd,
      },
    ];
  });

  return {
    daily_budget_usd: dailyBudgetUsd ?? null,
    spent_usd: toUsd(totalNanoUsd(ledger.spent)),
    remaining_usd:
      dailyBudgetUsd === undefined ? null : Math.max(0, dailyBudgetUsd - (input.spentToday ?? 0)),
    day_ends_at: isoTime(ledger.dayEnd),
    pending: input.pending,
    max_pending: maxPending,
    unrated: input.unrated,
    max_unrated: maxUnrated,
    agents: entries.sort((left, right) => right.score - left.score),
  };
}

import { toUsd } from "../money.js";
import { readInputs } from "../portfolio/inputs.js";
import { moneyLeftFor, readLedger, runBudgetNanoUsd, totalNanoUsd } from "../portfolio/ledger.js";
import type { Runtime } from "../runtime.js";
import { isoTime } from "../text.js";
import { spendOf } from "./costs.js";
import type { Portfolio, PortfolioEntry } from "./overview.js";

export async function readPortfolio(runtime: Runtime): Promise<Portfolio> {
  const project = runtime.project();
  const { dailyBudgetUsd, maxPending, maxUnrated } = project.settings;
  const ledger = await readLedger(runtime, runtime.store);
  const { input, history } = await readInputs(runtime, runtime.store, ledger, new Set());

  const agents = new Map(project.agents.map((agent) => [agent.name, agent]));
  const dueTimes = new Map(input.agents.map(({ name, dueAt }) => [name, dueAt ?? ledger.now]));
  const decisions = dailyBudgetUsd === undefined ? [] : runtime.allocate(input);

  const entries = decisions.flatMap((decision): PortfolioEntry[] => {
    const { agent: name, score, admit, code, reason, plannedRuns = 0, expectedCost = 0 } = decision;
    const agent = agents.get(name);

    if (!agent) {
      return [];
    }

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
        admit: admit || (code === "not_due" && plannedRuns > 0),
        reason,
        next_due_at: isoTime(dueTimes.get(name) ?? ledger.now),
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

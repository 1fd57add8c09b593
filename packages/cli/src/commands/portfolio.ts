import type { Portfolio } from "@watch/runtime";
import type { Command } from "commander";
import { action } from "../action.js";
import type { Screen } from "../terminal/screen.js";
import { count, dueTime, lines, paragraphs, relativeTime, usd } from "../views/format.js";

function describeDecisions({ agents }: Portfolio, screen: Screen): string {
  const { color } = screen;

  return screen.table({
    head: ["AGENT", "GOAL", "SCORE", "RESERVE", "DECISION"],
    alignRight: ["SCORE", "RESERVE"],
    rows: agents.map(({ agent, goal, score, reserve_usd, admit, reason }) => [
      agent,
      goal ?? color.dim("–"),
      score.toFixed(3),
      usd(reserve_usd),
      admit ? reason : color.yellow(reason),
    ]),
  });
}

function describeDay({ agents, day_ends_at: dayEndsAt }: Portfolio, screen: Screen): string {
  const { color } = screen;

  const table = screen.table({
    head: ["AGENT", "RUNS", "PLANNED", "PER USEFUL", "NEXT DUE"],
    alignRight: ["RUNS", "PLANNED", "PER USEFUL"],
    rows: agents.map((entry) => [
      entry.agent,
      count(entry.planned_runs),
      usd(entry.planned_usd),
      entry.cost_per_useful_usd === null ? color.dim("–") : usd(entry.cost_per_useful_usd),
      entry.next_due_at ? dueTime(entry.next_due_at) : "",
    ]),
  });

  return lines(color.bold(`The rest of the day, which ends ${relativeTime(dayEndsAt)}`), table);
}

function describePortfolio(portfolio: Portfolio, screen: Screen): string {
  const { agents, spent_usd: spentUsd, remaining_usd: remainingUsd } = portfolio;

  if (remainingUsd === null) {
    return screen.wrap(
      `Portfolio mode is off, so every due agent runs. ${usd(spentUsd)} is spent today. ` +
        "Set daily_budget in watchd.yaml to cap the day and fund the most useful agents first.",
    );
  }

  const summary = [
    screen.color.bold("portfolio"),
    `spent ${usd(spentUsd)}`,
    `remaining ${usd(remainingUsd)}`,
    `pending ${portfolio.pending}/${portfolio.max_pending}`,
    `unrated ${portfolio.unrated}/${portfolio.max_unrated}`,
  ].join("  ");

  return agents.length > 0
    ? paragraphs(summary, describeDecisions(portfolio, screen), describeDay(portfolio, screen))
    : paragraphs(summary, "No scheduled agent needs money.");
}

export function portfolio(program: Command): void {
  program
    .command("portfolio")
    .description("show who gets today's budget, and why")
    .action(
      action(async (session) => {
        const watch = await session.open();

        session.print(await watch.portfolio(), describePortfolio);
      }),
    );
}

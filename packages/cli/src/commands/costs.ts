import type { Costs } from "@watch/runtime";
import type { Command } from "commander";
import { action, wholeNumber } from "../action.js";
import type { Screen } from "../terminal/screen.js";
import { count, usd } from "../views/format.js";

type Spend = Costs["agents"][number];

const FIGURES = ["RUNS", "TOKENS IN", "OUT", "COST", "USEFUL", "PER USEFUL"];

function figuresOf(spend: readonly Spend[]): string[] {
  const sum = (pick: (one: Spend) => number): number =>
    spend.reduce((total, one) => total + pick(one), 0);

  const knownUsd = sum(({ cost_usd }) => cost_usd ?? 0);
  const isPartial = spend.some(({ cost_usd }) => cost_usd === null);
  const partialCost = knownUsd > 0 ? `over ${usd(knownUsd)}` : usd(null);
  const useful = sum(({ outcomes }) => outcomes.useful);

  return [
    count(sum(({ runs }) => runs)),
    count(sum(({ input_tokens }) => input_tokens)),
    count(sum(({ output_tokens }) => output_tokens)),
    isPartial ? partialCost : usd(knownUsd),
    count(useful),
    isPartial || useful === 0 ? "–" : usd(knownUsd / useful),
  ];
}

function describeCosts({ agents, days }: Costs, screen: Screen, byDay: boolean): string {
  if (agents.length === 0) {
    return "No runs, so nothing is spent.";
  }

  const rows = byDay
    ? [...new Set(days.map(({ day }) => day))].map((day) => [
        day,
        ...figuresOf(days.filter((spend) => spend.day === day)),
      ])
    : agents.map((spend) => [spend.agent, ...figuresOf([spend])]);

  return screen.table({
    head: [byDay ? "DAY" : "AGENT", ...FIGURES],
    alignRight: FIGURES,
    rows: [...rows, ["total", ...figuresOf(agents)].map((cell) => screen.color.bold(cell))],
  });
}

export function costs(program: Command): void {
  program
    .command("costs")
    .description("show what each agent has spent")
    .option("--days <count>", "only the last days, today included", wholeNumber)
    .option("--by-day", "a row for each day")
    .action(
      action(async (session, { days, byDay = false }: { days?: number; byDay?: boolean }) => {
        const watch = await session.open();

        session.print(await watch.costs({ days }), (spend, screen) =>
          describeCosts(spend, screen, byDay),
        );
      }),
    );
}

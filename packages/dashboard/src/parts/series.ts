import type { Costs } from "@watch/runtime";
import type { Series } from "./bar-chart.js";

/** As many as the stylesheet has colours. Cheaper agents share one. */
const MAX_COLOURED_AGENTS = 6;

type DayOfAgent = Costs["days"][number];

export interface AgentSeries {
  spend: Series;
  useful: Series;
}

/** Daily figures for a group of agents, with a zero for each day on which none ran. */
export function seriesOf(costs: Costs, days: string[], agents: string[]): AgentSeries {
  const rank = costs.agents.findIndex(({ agent }) => agent === agents[0]);
  const tone = rank >= 0 && rank < MAX_COLOURED_AGENTS ? `series-${rank}` : "plain";
  const name = agents.length > 1 ? `${agents.length} others` : agents.join();
  const rows = costs.days.filter(({ agent }) => agents.includes(agent));

  function daily(amountOf: (row: DayOfAgent) => number): Series {
    const totals = new Map<string, number>();

    for (const row of rows) {
      totals.set(row.day, (totals.get(row.day) ?? 0) + amountOf(row));
    }

    return { name, tone, values: days.map((day) => totals.get(day) ?? 0) };
  }

  return {
    spend: daily(({ cost_usd: cost }) => cost ?? 0),
    useful: daily(({ outcomes }) => outcomes.useful),
  };
}

/** One for each of the dearest agents, and one for the rest together. */
export function stackedSeries(costs: Costs, days: string[]): AgentSeries[] {
  const names = costs.agents.map(({ agent }) => agent);
  const groups = [
    ...names.slice(0, MAX_COLOURED_AGENTS).map((name) => [name]),
    names.slice(MAX_COLOURED_AGENTS),
  ];

  return groups.filter(({ length }) => length > 0).map((group) => seriesOf(costs, days, group));
}

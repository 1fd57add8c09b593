import type { RunTally } from "@watch/store";
import type { AgentSpend, Costs } from "../contracts/overview.js";
import type { Outcome } from "../contracts/run.js";
import { WatchError } from "../contracts/watch-error.js";
import type { StoreContext } from "../state/context.js";
import { addDays, dayOf } from "../util/calendar.js";
import { groupBy, sumOf } from "../util/lists.js";
import { costOf } from "../util/money.js";

const MAX_DAYS = 36_500;

export function spendOf(agent: string, tallies: readonly RunTally[]): AgentSpend {
  const runsRated = (outcome: Outcome): number =>
    sumOf(tallies, ({ rating, runs }) => (rating === outcome ? runs : 0));
  const useful = runsRated("useful");

  const costUsd = costOf({
    costNanoUsd: sumOf(tallies, ({ costNanoUsd }) => costNanoUsd),
    hasUnknownCost: tallies.some(({ hasUnknownCost }) => hasUnknownCost),
  });

  return {
    agent,
    runs: sumOf(tallies, ({ runs }) => runs),
    cost_usd: costUsd,
    input_tokens: sumOf(tallies, ({ inputTokens }) => inputTokens),
    output_tokens: sumOf(tallies, ({ outputTokens }) => outputTokens),
    outcomes: { useful, neutral: runsRated("neutral"), harmful: runsRated("harmful") },
    cost_per_useful_usd: costUsd !== null && useful > 0 ? costUsd / useful : null,
  };
}

function spendByAgent(tallies: readonly RunTally[]): AgentSpend[] {
  return [...groupBy(tallies, ({ agent }) => agent)]
    .map(([agent, own]) => spendOf(agent, own))
    .sort(
      (left, right) =>
        (right.cost_usd ?? 0) - (left.cost_usd ?? 0) || left.agent.localeCompare(right.agent),
    );
}

export async function readCosts(
  { store, clock, project }: StoreContext,
  days?: number,
): Promise<Costs> {
  if (days !== undefined && !(Number.isInteger(days) && days >= 1 && days <= MAX_DAYS)) {
    throw new WatchError("usage", `The days must be a whole number from 1 to ${MAX_DAYS}.`);
  }

  const today = dayOf(clock.now(), project().settings.timezone);
  const tallies = await store.runs.tally({
    sinceDay: days === undefined ? undefined : addDays(today, 1 - days),
  });
  const byDay = [...groupBy(tallies, ({ day }) => day)].sort(([left], [right]) =>
    left.localeCompare(right),
  );

  return {
    agents: spendByAgent(tallies),
    days: byDay.flatMap(([day, own]) => spendByAgent(own).map((spend) => ({ day, ...spend }))),
  };
}

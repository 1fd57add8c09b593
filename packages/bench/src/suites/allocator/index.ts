import { type AllocationInput, allocate } from "@watch/allocator";
import { seededRandom } from "@watch/testing/random";
import type { Figure } from "../../suite.js";
import { medianMsInTurns } from "../../timing.js";
import { cron, greedy, planned, type Rule } from "./rules.js";
import { DAYS, GOALS, type Scenario, simulate } from "./simulate.js";
import { DAY_MS, drawAgents } from "./world.js";

const SEEDS = 30;
const TARGET_MS = 20;

const SCENARIOS: (Scenario & { name: string; target?: number })[] = [
  { name: "steady", budgetShare: 0.25, target: 0.92 },
  { name: "chances redrawn on day 45", budgetShare: 0.25, redrawsChances: true, target: 0.92 },
  { name: "a budget of a tenth of demand", budgetShare: 0.1 },
  { name: "a budget of half of demand", budgetShare: 0.5 },
  { name: "a budget of all of demand", budgetShare: 1 },
  { name: "five ratings once a day", budgetShare: 0.25, ratesOnceADay: true, target: 0.85 },
];

function meanShare(rule: Rule, scenario: Scenario): number {
  const shares = Array.from({ length: SEEDS }, (_, index) => simulate(rule, scenario, index + 1));

  return shares.reduce((total, share) => total + share, 0) / SEEDS;
}

/** A thousand due agents, each with a row for every one of 90 days. */
function largePortfolio(): AllocationInput {
  const random = seededRandom(1);
  const now = DAYS * DAY_MS;

  const agents = drawAgents(random, 1_000).map(({ name, weight, budget, intervalMs, meanCost }) => {
    const days = Array.from({ length: DAYS }, (_, day) => {
      const useful = Math.floor(random() * 5);

      return {
        start: day * DAY_MS,
        runs: 4,
        cost: 4 * meanCost,
        useful,
        neutral: 4 - useful,
        harmful: 0,
      };
    });

    return { name, goal: `weight-${weight}`, budget, intervalMs, dueAt: now, days };
  });

  return { now, dayEnd: now + DAY_MS, policy: { dailyBudget: 300 }, goals: GOALS, agents };
}

export default async function* allocatorSuite(): AsyncGenerator<Figure> {
  const input = largePortfolio();
  const ms = await medianMsInTurns(21, {
    ours: () => allocate(input),
    greedy: () => greedy.admit(input),
  });

  yield {
    name: "decide for 1,000 agents with 90 days of history",
    measured: `${ms.ours.toFixed(1)} ms; the original watchd's rule ${ms.greedy.toFixed(1)} ms`,
    target: { text: `under ${TARGET_MS} ms`, met: ms.ours < TARGET_MS },
  };

  for (const scenario of SCENARIOS) {
    const ours = meanShare(planned, scenario);
    const peer = (rule: Rule) => meanShare(rule, scenario).toFixed(3);

    yield {
      name: `share of the best possible value, ${scenario.name}`,
      measured: `${ours.toFixed(3)}; the original watchd's rule ${peer(greedy)}; cron ${peer(cron)}`,
      target: scenario.target
        ? { text: `${scenario.target} or more`, met: ours >= scenario.target }
        : undefined,
    };
  }
}

import { createWatch } from "@watch/runtime";
import { startFakeModel } from "@watch/testing/model";
import { seededRandom } from "@watch/testing/random";
import { writeFiles } from "@watch/testing/scratch";
import type { Figure, SuiteOptions } from "../../suite.js";
import { planned } from "../allocator/rules.js";
import { GOALS, RATING_TIME_MS, simulate, TICK_MS } from "../allocator/simulate.js";
import {
  bestDailyValue,
  DAY_MS,
  dailyDemand,
  drawAgents,
  drawCost,
  drawRating,
  expectedValue,
  type SimulatedAgent,
} from "../allocator/world.js";

const SEED = 1;
const DAYS = 42;
const BUDGET_SHARE = 0.25;
const TARGET_SHARE = 0.85;
const START = Date.UTC(2027, 0, 1);
const USD_PER_MILLION_TOKENS = 50;

function projectFiles(agents: SimulatedAgent[]): Record<string, string> {
  return Object.fromEntries([
    ...GOALS.map(({ name, weight }) => [
      `goals/${name}.md`,
      `---\nweight: ${weight}\nauthority: observe\n---\nEarn.`,
    ]),
    ...agents.map(({ name, weight, intervalMs, budget }) => [
      `agents/${name}.md`,
      `---\nschedule: ${intervalMs / 60_000}m\nbudget: ${budget.toFixed(6)}\ngoal: weight-${weight}\n---\nYou are ${name}.`,
    ]),
  ]);
}

/** The allocator's steady case through the real runtime and store, on a simulated clock. */
export default async function* portfolioSuite({
  scratchDir,
}: SuiteOptions): AsyncGenerator<Figure> {
  const dir = scratchDir();
  const random = seededRandom(-SEED);
  const agents = drawAgents(seededRandom(SEED));
  const agentNamed = (name = "") => agents.find((agent) => agent.name === name) as SimulatedAgent;
  const dailyBudget = BUDGET_SHARE * agents.reduce((sum, agent) => sum + dailyDemand(agent), 0);
  let now = START;
  let earned = 0;
  let billedUsd = 0;
  let ratings = 0;

  const model = await startFakeModel(({ index, system, prompt }) => {
    const agent = agentNamed(/You are (agent-\d+)/.exec(system + prompt)?.[1]);
    const output = Math.round((drawCost(agent, random) * 1e6) / USD_PER_MILLION_TOKENS);

    earned += expectedValue(agent);
    billedUsd += (output * USD_PER_MILLION_TOKENS) / 1e6;

    return { text: `Report ${index}.`, usage: { input: 1, output } };
  });

  writeFiles(dir, projectFiles(agents));

  const watch = await createWatch({
    dir,
    env: {},
    clock: { now: () => now },
    reporters: [],
    settings: {
      timezone: "UTC",
      daily_budget: dailyBudget.toFixed(6),
      provider: "openai-compatible",
      model: "scripted",
      base_url: model.url,
      prices: { scripted: { input: 0, output: USD_PER_MILLION_TOKENS } },
    },
  });

  for (; now < START + DAYS * DAY_MS; now += TICK_MS) {
    if (now % DAY_MS === RATING_TIME_MS) {
      for (const run of await watch.runs({ awaitsRating: true })) {
        await watch.rate(run.id, drawRating(agentNamed(run.agent), random));
        ratings += 1;
      }
    }

    await watch.runDue();
  }

  const costs = await watch.costs({ days: DAYS + 1 });
  const bookedUsd = costs.agents.reduce((sum, agent) => sum + (agent.cost_usd ?? 0), 0);

  await watch.close();
  await model.close();

  if (Math.abs(bookedUsd / billedUsd - 1) > 0.01) {
    throw new Error(`The runtime booked $${bookedUsd} for calls that cost $${billedUsd}.`);
  }

  const share = earned / (DAYS * bestDailyValue(agents, dailyBudget));
  const alone = simulate(
    planned,
    { budgetShare: BUDGET_SHARE, ratesOnceADay: true, days: DAYS },
    SEED,
  );

  yield {
    name: "share of the best possible value, five ratings once a day, through the runtime",
    measured: `${share.toFixed(3)} with ${ratings} ratings; the allocator alone ${alone.toFixed(3)}`,
    target: { text: `${TARGET_SHARE} or more`, met: share >= TARGET_SHARE },
  };
}

import type { Random } from "@watch/testing/random";

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

const AGENTS = 12;
const INTERVAL_HOURS = [0.5, 1, 2, 4, 6, 12, 24];

export interface SimulatedAgent {
  name: string;
  weight: number;
  intervalMs: number;
  meanCost: number;
  budget: number;
  usefulChance: number;
  harmfulChance: number;
}

export function drawChances(
  random: Random,
): Pick<SimulatedAgent, "usefulChance" | "harmfulChance"> {
  return { usefulChance: 0.9 * random() ** 2, harmfulChance: random() < 0.2 ? 0.1 : 0 };
}

export function drawAgents(random: Random, count = AGENTS): SimulatedAgent[] {
  return Array.from({ length: count }, (_, index) => {
    const meanCost = 0.02 + 0.18 * random();
    const hours = INTERVAL_HOURS[Math.floor(random() * INTERVAL_HOURS.length)] ?? 24;

    return {
      name: `agent-${index}`,
      weight: 1 + Math.floor(random() * 3),
      intervalMs: hours * HOUR_MS,
      meanCost,
      budget: 1.5 * meanCost,
      ...drawChances(random),
    };
  });
}

export type Rating = "useful" | "neutral" | "harmful";

export function drawCost({ meanCost }: SimulatedAgent, random: Random): number {
  return meanCost * (0.6 + 0.8 * random());
}

export function drawRating(
  { usefulChance, harmfulChance }: SimulatedAgent,
  random: Random,
): Rating {
  const draw = random();

  if (draw < usefulChance) {
    return "useful";
  }

  return draw < usefulChance + harmfulChance ? "harmful" : "neutral";
}

/** A useful run earns its goal's weight, and a harmful one loses it. */
export function expectedValue(agent: SimulatedAgent): number {
  return agent.weight * (agent.usefulChance - agent.harmfulChance);
}

export function dailyDemand({ meanCost, intervalMs }: SimulatedAgent): number {
  return (meanCost * DAY_MS) / intervalMs;
}

/** The fractional knapsack: the most that a day's budget earns when the true chances are known. */
export function bestDailyValue(agents: SimulatedAgent[], dailyBudget: number): number {
  const perDollar = (agent: SimulatedAgent) => Math.max(0, expectedValue(agent)) / agent.meanCost;
  let left = dailyBudget;
  let value = 0;

  for (const agent of agents.toSorted((one, other) => perDollar(other) - perDollar(one))) {
    const spent = Math.min(left, dailyDemand(agent));

    value += spent * perDollar(agent);
    left -= spent;
  }

  return value;
}

import { allocate } from "../src/index.js";

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;
export const TODAY = Date.UTC(2027, 2, 15);
export const NOW = TODAY + 12 * HOUR;

/** A day of rated and failed runs at $0.10 each. */
export function day(daysAgo, counts) {
  const { useful = 0, neutral = 0, harmful = 0, errors = 0, quiet = 0 } = counts;
  const runs = useful + neutral + harmful + errors + quiet;

  return {
    start: TODAY - daysAgo * DAY,
    runs,
    cost: runs / 10,
    useful,
    neutral,
    harmful,
    ...counts,
  };
}

export const GOOD = [day(1, { useful: 9, neutral: 1 })];
export const WEAK = [day(1, { useful: 1, neutral: 9 })];

/** Due now, with 12 slots left today. */
export function agent(name, fields = {}) {
  return { name, budget: 0.1, dueAt: NOW, intervalMs: HOUR, days: WEAK, ...fields };
}

export function input(agents, fields = {}) {
  return {
    now: NOW,
    dayEnd: TODAY + DAY,
    policy: { dailyBudget: 1 },
    goals: [],
    agents,
    ...fields,
  };
}

export function decide(agents, fields = {}) {
  return Object.fromEntries(allocate(input(agents, fields)).map((one) => [one.agent, one]));
}

export function codes(agents, fields = {}) {
  return Object.fromEntries(allocate(input(agents, fields)).map((one) => [one.agent, one.code]));
}

import { expect, it } from "vitest";
import { chooseRatings } from "../src/index.js";
import { agent, DAY, day, input } from "./portfolio.js";

function choose(agents, policy = {}) {
  const all = input(agents, { policy: { dailyBudget: 3, ...policy } });

  return Object.fromEntries(chooseRatings(all));
}

const offering = (name, useful, neutral, fields = {}) =>
  agent(name, { unrated: 9, days: [day(1, { useful, neutral })], ...fields });

it("asks about the agents at the edge of the budget, not about a settled case", () => {
  const counts = choose([
    offering("star", 60, 0),
    offering("in", 3, 3),
    offering("out", 2, 3),
    offering("dud", 0, 60),
  ]);

  expect(counts).toMatchObject({ star: 0, dud: 0 });
  expect(counts.in + counts.out).toBe(5);
  expect(Math.min(counts.in, counts.out)).toBeGreaterThan(0);
});

it("prefers the agent that has more money at stake", () => {
  const agents = [offering("daily", 3, 3, { intervalMs: DAY }), offering("hourly", 3, 3)];

  expect(choose(agents, { dailyBudget: 1, maxUnrated: 1 })).toEqual({ daily: 0, hourly: 1 });
});

it("always asks about a trial, which waits for the answer", () => {
  const trial = offering("trial", 0, 0, { unrated: 1, intervalMs: 30 * DAY });

  expect(choose([offering("close", 3, 3), trial], { maxUnrated: 1 })).toEqual({
    close: 0,
    trial: 1,
  });
});

it("asks last about a critical agent, whose money no rating moves", () => {
  const agents = [offering("health", 3, 3, { critical: true }), offering("scout", 3, 3)];

  expect(choose(agents)).toEqual({ health: 0, scout: 5 });
});

it.each([
  [{ maxUnrated: 0 }, 0],
  [{ maxUnrated: 50 }, 9],
  [{ dailyBudget: null }, 5],
])("asks for no more than the limit, or than is on offer (%o)", (policy, count) => {
  expect(choose([offering("only", 3, 3)], policy)).toEqual({ only: count });
});

import { expect, it } from "vitest";
import { agent, day, decide, GOOD } from "./portfolio.js";

const score = (...days) => decide([agent("a", { days })]).a.score;

it("ranks useful over untried over neutral over harmful", () => {
  expect(score(day(1, { useful: 1 }))).toBeGreaterThan(score());
  expect(score()).toBeGreaterThan(score(day(1, { neutral: 1 })));
  expect(score(day(1, { neutral: 1 }))).toBeGreaterThan(score(day(1, { harmful: 1 })));
});

it("grows with the goal's weight and falls with cost", () => {
  const { plain, weighty, cheap } = decide(
    [
      agent("plain", { days: GOOD }),
      agent("weighty", { days: GOOD, goal: "g" }),
      agent("cheap", { days: [{ ...GOOD[0], cost: 0.5 }] }),
    ],
    { goals: [{ name: "g", weight: 3 }] },
  );

  expect(weighty.score).toBeCloseTo(3 * plain.score);
  expect(cheap.score).toBeCloseTo(2 * plain.score);
});

it("counts quiet runs neither way, and learns their cost", () => {
  expect(score(day(1, { quiet: 500 }))).toBe(score());
  expect(decide([agent("a", { days: [day(1, { quiet: 10, cost: 0.2 })] })]).a.expectedCost).toBe(
    0.02,
  );
});

it("counts errors against an agent, even those that cost nothing", () => {
  expect(score(...GOOD, day(1, { errors: 50, cost: 0 }))).toBeLessThan(score(...GOOD) / 2);
});

it("weighs this week over last month", () => {
  const improved = score(day(30, { neutral: 50 }), day(1, { useful: 10 }));
  const declined = score(day(30, { useful: 50 }), day(1, { neutral: 10 }));

  expect(improved).toBeGreaterThan(4 * declined);
});

it("keeps part of a reworded agent's record, and none of a rewritten one's", () => {
  const withRelevance = (relevance) => score(day(1, { neutral: 6, relevance }));

  expect(withRelevance(1)).toBeLessThan(withRelevance(0.5));
  expect(withRelevance(0.5)).toBeLessThan(withRelevance(0));
  expect(withRelevance(0)).toBe(score());
});

it("gives a free agent a finite score", () => {
  expect(score(day(1, { useful: 3, cost: 0 }))).toSatisfy(Number.isFinite);
});

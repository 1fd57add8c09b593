import fc from "fast-check";
import { expect, it } from "vitest";
import { allocate } from "../src/index.js";
import { DAY, day, HOUR, input, NOW } from "./portfolio.js";

const SETTINGS = { seed: 5, numRuns: 300 };

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 4 });
const dollars = (max) => fc.nat(max * 1_000).map((mills) => mills / 1_000);
const share = fc.nat(100).map((percent) => percent / 100);
const rarely = fc.nat(5).map((roll) => roll === 0);

const days = fc.array(
  fc
    .tuple(
      fc.nat(40),
      fc.record({
        useful: fc.nat(30),
        neutral: fc.nat(5),
        harmful: fc.nat(2),
        errors: fc.nat(2),
        quiet: fc.nat(9),
        cost: dollars(2),
        relevance: maybe(share),
      }),
    )
    .map(([daysAgo, counts]) => day(daysAgo, counts)),
  { maxLength: 6 },
);

const agents = fc
  .array(
    fc.record({
      goal: maybe(fc.constantFrom("a", "b", "unlisted")),
      budget: maybe(dollars(1)),
      dueAt: fc.constantFrom(null, NOW, NOW, NOW - DAY, NOW + HOUR),
      intervalMs: maybe(fc.constantFrom(HOUR, 5 * HOUR, DAY)),
      wakeRate: maybe(share),
      critical: rarely,
      unrated: rarely.map(Number),
      days,
    }),
    { minLength: 1, maxLength: 10 },
  )
  .map((all) => all.map((one, index) => ({ ...one, name: `agent-${index}` })));

const goal = (name) =>
  fc.record({
    name: fc.constant(name),
    weight: fc.nat(3),
    dailyBudget: maybe(dollars(3)),
    spentToday: dollars(1),
  });

const inputs = fc
  .record({
    agents,
    goals: fc.tuple(goal("a"), goal("b")),
    spentToday: dollars(2),
    policy: fc.record({ dailyBudget: dollars(5), exploration: maybe(share) }),
  })
  .map((fields) => input([], fields));

it("never reserves or plans more than is left of a budget", () => {
  fc.assert(
    fc.property(inputs, (given) => {
      const rows = allocate(given).map((decision) => ({
        ...given.agents.find(({ name }) => name === decision.agent),
        ...decision,
      }));

      const budgets = [
        { members: rows, left: given.policy.dailyBudget - given.spentToday },
        ...given.goals.map(({ name, dailyBudget = Infinity, spentToday }) => ({
          members: rows.filter((row) => row.goal === name),
          left: dailyBudget - spentToday,
        })),
      ];

      for (const { members, left } of budgets) {
        const total = (amount) => members.reduce((sum, row) => sum + amount(row), 0);
        const limit = Math.max(0, left) + 1e-8;

        expect(total((row) => (row.admit ? (row.budget ?? row.expectedCost) : 0))).toBeLessThan(
          limit,
        );
        expect(total((row) => row.plannedRuns * row.expectedCost)).toBeLessThan(limit);
      }
    }),
    SETTINGS,
  );
});

it("decides the same in any order of agents, goals and days", () => {
  fc.assert(
    fc.property(inputs, fc.infiniteStream(fc.nat()), (given, keys) => {
      const shuffle = (items) =>
        items
          .map((item) => [keys.next().value, item])
          .sort(([left], [right]) => left - right)
          .map(([, item]) => item);

      const agents = shuffle(given.agents).map((one) => ({ ...one, days: shuffle(one.days) }));

      expect(allocate({ ...given, agents, goals: shuffle(given.goals) })).toEqual(allocate(given));
    }),
    SETTINGS,
  );
});

it("never lowers a score for a useful rating", () => {
  fc.assert(
    fc.property(
      inputs,
      fc.nat(40),
      maybe(share),
      fc.constantFrom("quiet", "neutral", "harmful"),
      (given, daysAgo, relevance, earlier) => {
        const [first, ...others] = given.agents;

        function scoreWith(rating) {
          const rated = {
            ...first,
            days: [...first.days, day(daysAgo, { [rating]: 1, relevance })],
          };
          const decisions = allocate({ ...given, agents: [rated, ...others] });

          return decisions.find(({ agent }) => agent === first.name).score;
        }

        expect(scoreWith("useful")).toBeGreaterThanOrEqual(scoreWith(earlier));
      },
    ),
    SETTINGS,
  );
});

it("explains every agent, admits only due ones, and leaves its input alone", () => {
  fc.assert(
    fc.property(inputs, (given) => {
      const before = JSON.stringify(given);
      const decisions = allocate(given);

      expect(JSON.stringify(given)).toBe(before);
      expect(decisions).toHaveLength(given.agents.length);

      for (const { agent, admit, score, reason, plannedRuns } of decisions) {
        const { dueAt } = given.agents.find(({ name }) => name === agent);

        expect(score).toSatisfy(Number.isFinite);
        expect(reason).not.toMatch(/^$|undefined|NaN/);
        expect(!admit || (dueAt !== null && dueAt <= NOW && plannedRuns >= 1)).toBe(true);
      }
    }),
    SETTINGS,
  );
});

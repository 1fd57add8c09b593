import { runReadmeExample } from "@watch/testing/readme";
import { describe, expect, it } from "vitest";
import { allocate } from "../src/index.js";
import { agent, codes, DAY, day, decide, GOOD, HOUR, input, NOW, TODAY } from "./portfolio.js";

const laterGood = (fields = {}) => agent("good", { days: GOOD, dueAt: NOW + HOUR, ...fields });

describe("the day's plan", () => {
  it("holds back a better agent's remaining runs", () => {
    const { good, weak } = decide([agent("weak"), laterGood()]);

    expect(good).toMatchObject({
      admit: false,
      code: "not_due",
      plannedRuns: 10,
      expectedCost: 0.1,
    });
    expect(weak).toMatchObject({ admit: false, code: "held_back", plannedRuns: 0 });
    expect(weak.reason).toContain("good");
  });

  it.each([
    ["a longer interval", { intervalMs: 4 * HOUR }, 7],
    ["few cron slots", { remainingRuns: 2 }, 8],
    ["a probe that rarely wakes it", { remainingRuns: 100, wakeRate: 0.05 }, 5],
    ["no slot before tomorrow", { dueAt: TODAY + DAY }, 10],
    ["a budget that no longer fits", { budget: 1.5 }, 10],
    ["an unrated trial", { unrated: 1, days: [day(1, { useful: 2 })] }, 10],
    ["no schedule", { dueAt: null }, 10],
  ])("frees what a better agent with %s does not need", (_name, fields, plannedRuns) => {
    expect(decide([agent("weak"), laterGood(fields)]).weak).toMatchObject({
      admit: true,
      plannedRuns,
    });
  });

  it("leaves a better agent its whole budget to reserve, not only its usual cost", () => {
    const agents = [agent("weak"), laterGood({ budget: 0.5, remainingRuns: 1 })];

    expect(codes(agents, { spentToday: 0.4 }).weak).toBe("admitted");
    expect(codes(agents, { spentToday: 0.41 }).weak).toBe("held_back");
  });

  it("reserves a critical agent's day before a better one's", () => {
    const monitor = agent("monitor", { critical: true, dueAt: NOW + HOUR });

    expect(codes([agent("good", { days: GOOD }), monitor]).good).toBe("held_back");
  });

  it("keeps a run ready for a critical agent that has never woken", () => {
    const monitor = agent("monitor", { critical: true, dueAt: NOW + HOUR, wakeRate: 0 });

    expect(codes([agent("good", { days: GOOD }), monitor], { spentToday: 0.85 }).good).toBe(
      "held_back",
    );
  });

  it("fills a budget to the cent, and breaks ties by goal and then name", () => {
    const agents = ["b/x", "a/z", "a/y", "b/w"].map((path) => {
      const [goal, name] = path.split("/");

      return agent(name, { goal, intervalMs: DAY });
    });

    const decisions = allocate(input(agents, { policy: { dailyBudget: 0.3 } }));

    expect(decisions.map((one) => `${one.agent} ${one.code}`)).toEqual([
      "y admitted",
      "z admitted",
      "w admitted",
      "x held_back",
    ]);
  });

  it("keeps a goal within its budget, and gives the rest to others", () => {
    const goals = [{ name: "capped", weight: 3, dailyBudget: 0.5, spentToday: 0.45 }];
    const agents = [agent("good", { goal: "capped", days: GOOD }), agent("weak")];

    expect(codes(agents, { goals })).toEqual({ good: "goal_budget", weak: "admitted" });
  });

  it("holds back within a goal", () => {
    const goals = [{ name: "capped", dailyBudget: 0.5 }];
    const { weak, other } = decide(
      [laterGood({ goal: "capped" }), agent("weak", { goal: "capped" }), agent("other")],
      { goals },
    );

    expect(weak).toMatchObject({
      code: "held_back",
      reason: expect.stringContaining("goal capped"),
    });
    expect(other).toMatchObject({ admit: true, plannedRuns: 5 });
  });

  it("adds up today's spend from goals and goal-less agents when no total is given", () => {
    const goals = [{ name: "other", spentToday: 0.5 }];
    const after = (neutral) => codes([agent("a", { days: [day(0, { neutral })] })], { goals }).a;

    expect([after(4), after(5)]).toEqual(["admitted", "daily_budget"]);
  });

  it("admits an agent without a budget while a usual run fits", () => {
    const open = agent("open", { budget: undefined });
    const untried = agent("open", { budget: undefined, days: [] });

    expect(codes([open], { spentToday: 0.9 }).open).toBe("admitted");
    expect(codes([open], { spentToday: 0.95 }).open).toBe("daily_budget");
    expect(codes([untried], { policy: { dailyBudget: 0.05 }, spentToday: 0.01 }).open).toBe(
      "admitted",
    );
    expect(codes([untried], { policy: { dailyBudget: 0 } }).open).toBe("daily_budget");
  });

  it("admits every due agent when there is no daily budget", () => {
    const agents = [
      agent("due", { unrated: 9, days: [day(1, { harmful: 9 })] }),
      agent("later", { dueAt: NOW + 1 }),
      agent("manual", { dueAt: undefined }),
    ];

    expect(codes(agents, { policy: {} })).toEqual({
      due: "admitted",
      later: "not_due",
      manual: "manual",
    });
  });
});

describe("review debt", () => {
  const agents = [
    agent("plain"),
    agent("critical", { critical: true }),
    agent("alarmed", { hasOpenMajorFinding: true }),
  ];
  const policy = { dailyBudget: 10 };

  const overdue = NOW - 3 * DAY;

  it.each([
    [{ unrated: 5, pending: 2 }, "admitted"],
    [{ unrated: 5, unansweredSince: overdue + 1 }, "admitted"],
    [{ unrated: 1, unansweredSince: overdue }, "max_unrated"],
    [{ unrated: 0, unansweredSince: overdue }, "admitted"],
    [{ pending: 3 }, "max_pending"],
    [{ policy: { ...policy, maxUnrated: 0, maxPending: 0 } }, "admitted"],
    [{ agents: agents.map((one) => ({ ...one, unrated: 1 })) }, "admitted"],
    [{ agents: agents.map((one) => ({ ...one, unrated: 1, days: [] })) }, "unrated_output"],
    [{ agents: agents.map((one) => ({ ...one, pending: 1 })) }, "max_pending"],
  ])("holds only ordinary agents (%#)", (debt, plain) => {
    expect(codes(agents, { policy, ...debt })).toEqual({
      plain,
      critical: "admitted",
      alarmed: "admitted",
    });
  });

  it("keeps an agent on trial until its third run is rated", () => {
    const after = (runs) => agent("new", { unrated: 1, days: [day(1, { useful: 2, runs })] });

    expect(codes([after(3)]).new).toBe("unrated_output");
    expect(codes([after(4)]).new).toBe("admitted");
  });

  it("starts no trial while other trials fill the owner's list", () => {
    const waiting = ["one", "two"].map((name) => agent(name, { days: [], unrated: 1 }));
    const all = [...waiting, agent("new", { days: [] }), agent("proven")];

    expect(codes(all, { policy: { ...policy, maxUnrated: 2 } })).toMatchObject({
      new: "max_unrated",
      proven: "admitted",
    });
  });
});

describe("trials", () => {
  const incumbent = agent("incumbent", { days: GOOD, budget: 0.1 });
  const costly = (days) => codes([incumbent, agent("costly", { budget: 0.4, days })]).costly;

  it("gives a new agent three runs beside an incumbent that wants everything", () => {
    expect(costly([])).toBe("admitted");
    expect(costly([day(1, { neutral: 2 })])).toBe("admitted");
    expect(costly([day(1, { neutral: 3 })])).toBe("held_back");
    expect(costly([day(1, { errors: 3 })])).toBe("held_back");
  });

  it("starts anew after a rewrite, but not after a rewording", () => {
    expect(costly([day(1, { neutral: 20, relevance: 0 })])).toBe("admitted");
    expect(costly([day(1, { neutral: 20, relevance: 0.5 })])).toBe("held_back");
  });

  it("retries a starved agent once", () => {
    expect(costly([day(13, { neutral: 20 })])).toBe("held_back");
    expect(costly([day(14, { neutral: 20 })])).toBe("admitted");
    expect(costly([day(14, { neutral: 20 }), day(0, { neutral: 1 })])).toBe("held_back");
  });

  it("takes only the exploration share of a day, longest wait first", () => {
    const starved = [20, 40, 30].map((ago) =>
      agent(`idle-${ago}`, { days: [day(ago, { neutral: 9 })] }),
    );
    const tried = agent("tried", { days: [day(0, { neutral: 2 })] });
    const admitted = (...args) =>
      allocate(input(...args))
        .filter((one) => one.admit)
        .map((one) => one.agent)
        .sort();

    expect(admitted([incumbent, ...starved])).toEqual(["idle-30", "idle-40", "incumbent"]);
    expect(admitted([incumbent, tried, ...starved])).toEqual(["incumbent"]);
    expect(
      admitted([incumbent, ...starved], { policy: { dailyBudget: 1, exploration: 0 } }),
    ).toEqual(["incumbent"]);
  });
});

describe("harm", () => {
  it.each([
    ["two harmful runs", [day(1, { harmful: 2 })], "admitted"],
    ["three", [day(1, { harmful: 3, neutral: 9 })], "harmful"],
    ["three among more useful ones", [day(1, { harmful: 3, useful: 9 })], "admitted"],
    ["three, a fortnight ago", [day(14, { harmful: 3, neutral: 9 })], "admitted"],
    [
      "nothing but harm, however rare",
      [30, 60, 90].map((ago) => day(ago, { harmful: 1 })),
      "harmful",
    ],
    ["a good past and a bad present", [day(40, { useful: 50 }), day(1, { harmful: 4 })], "harmful"],
    ["harm before a rewrite", [day(1, { harmful: 9, relevance: 0 })], "admitted"],
  ])("%s", (_name, days, code) => {
    expect(codes([agent("a", { days })]).a).toBe(code);
  });
});

it.each([
  [input([agent("a", { budget: Number.NaN })]), 'budget of agent "a"'],
  [input([agent("a", { days: [day(1, { useful: -1 })] })]), 'of agent "a"'],
  [input([agent("a", { wakeRate: 2 })]), "from 0 to 1, not 2"],
  [input([agent("a"), agent("a")]), 'Two agents are named "a"'],
  [input([], { policy: { dailyBudget: -1 } }), "dailyBudget of the policy"],
  [input([], { dayEnd: undefined }), "dayEnd"],
])("names what is wrong with an input (%#)", (wrong, message) => {
  expect(() => allocate(wrong)).toThrow(message);
});

it("runs the README's example", async () => {
  expect(await runReadmeExample(new URL("..", import.meta.url))).toBe(
    "repo-health: 4 planned, not due yet\n" +
      "competitor: 0 planned, the rest of the daily budget is held for agents ahead of it, first repo-health\n",
  );
});

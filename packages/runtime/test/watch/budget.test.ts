import { describe, expect, it } from "vitest";
import { agentFile, allClear, createWorld, DAY, HOUR, inTurn, LISTING_PROBE } from "./world.js";

const prices = { scripted: { input: 4, output: 0 } };

/** Each call costs $0.04. */
const dear = (reply) => ({ ...reply, usage: { input: 10_000, output: 10 } });
const looping = [dear({ lua: "return 1" })];
const dearAllClear = async (request) => dear(await allClear(request));

describe("a run's budget", () => {
  it("stops the call that would not fit, and the owner is told once", async () => {
    const files = { "agents/loop.md": agentFile("schedule: 1h\nbudget: 0.10") };
    const world = await createWorld({ files, model: looping, settings: { prices } });

    expect(await world.tick(1, HOUR)).toMatchObject([{ status: "incomplete", cost_usd: 0.08 }]);
    expect(world.model.requests).toHaveLength(2);

    await world.tick(2, HOUR);
    expect(world.messages()).toEqual([expect.stringMatching(/budget/)]);
  });

  it("refuses a model with no known price, and without one shows the cost as unknown", async () => {
    const files = {
      "agents/capped.md": agentFile("budget: 0.10"),
      "agents/free.md": agentFile("name: free"),
    };
    const world = await createWorld({ files, model: allClear, settings: { prices: {} } });

    expect(await world.watch.run("capped")).toMatchObject({
      status: "error",
      error: expect.stringContaining("prices"),
    });
    expect(world.model.requests).toEqual([]);
    expect(await world.watch.run("free")).toMatchObject({ status: "success", cost_usd: null });
    expect((await world.watch.status()).has_unknown_cost).toBe(true);
  });
});

describe("the daily budget", () => {
  it("binds manual runs too, and turns in the project's time zone", async () => {
    const world = await createWorld({
      files: { "agents/loop.md": agentFile("name: loop") },
      model: looping,
      settings: { prices, daily_budget: 0.1, timezone: "Asia/Tokyo" },
      now: "2027-03-01T14:00:00Z",
    });

    expect((await world.watch.run("loop")).allocation.reserved_usd).toBe(0.1);
    expect((await world.watch.run("loop")).allocation.reserved_usd).toBe(0.02);

    world.advance(HOUR);
    expect((await world.watch.run("loop")).allocation.reserved_usd).toBe(0.1);
  });

  it("is announced once when spent and once when it returns, while probes carry on", async () => {
    const world = await createWorld({
      files: {
        "agents/spender.md": agentFile("schedule: 1h\nbudget: 0.09"),
        "agents/check.md": agentFile("schedule: 1h\nbudget: 0.09\nprobe: check.lua"),
        "check.lua": LISTING_PROBE,
        "state.txt": "",
      },
      model: dearAllClear,
      settings: { prices, daily_budget: 0.12 },
    });

    await world.tick(3, HOUR);
    world.write({ "state.txt": "disk|major|Disk is full" });

    expect(await world.tick(2, HOUR)).toMatchObject([
      { status: "incomplete" },
      { status: "quiet" },
    ]);
    expect(world.model.requests).toHaveLength(2);
    expect(world.messages()).toEqual([
      expect.stringContaining("budget is spent"),
      expect.stringContaining("Disk is full"),
    ]);

    world.advance(DAY / 2);
    await world.tick();

    expect(world.messages()[2]).toContain("has money again");
    expect(world.model.requests).toHaveLength(4);
  });

  it("holds an agent with unrated output until it is rated, and says so", async () => {
    const world = await createWorld({
      files: { "agents/scout.md": agentFile("schedule: 1h\nbudget: 0.1") },
      model: inTurn("watch.list_dir()", "Prices fell."),
      settings: { daily_budget: 5 },
    });

    const [first, ...later] = await world.tick(3, HOUR);

    expect(first).toMatchObject({
      awaits_rating: true,
      allocation: { score: expect.any(Number), inputs: { runs: 0 } },
    });
    expect(later).toEqual([]);
    expect((await world.watch.status()).agents[0].held).toMatch(/unrated/);
    expect(await world.watch.portfolio()).toMatchObject({
      unrated: 1,
      agents: [{ agent: "scout", admit: false }],
    });

    await world.watch.rate(first.id, "useful");

    expect(await world.tick()).toHaveLength(1);
    expect(world.messages().filter((text) => /held/.test(text))).toEqual([
      expect.stringContaining("scout is held"),
      expect.stringContaining("no longer held"),
    ]);
    expect((await world.watch.costs()).agents).toMatchObject([
      { runs: 2, cost_per_useful_usd: 0.00048 },
    ]);
  });

  it("lets a goal's own budget refuse its agents", async () => {
    const world = await createWorld({
      files: {
        "goals/small.md": agentFile("daily_budget: 0.12", "Stay small."),
        "agents/a.md": agentFile("schedule: 1h\nbudget: 0.09\ngoal: small"),
      },
      model: dearAllClear,
      settings: { prices, daily_budget: 5 },
    });

    expect(await world.tick(3, HOUR)).toHaveLength(1);
    expect(world.model.requests[0].prompt).toContain("Stay small.");
    expect(world.messages()).toEqual([expect.stringContaining("goal small is spent")]);
  });
});

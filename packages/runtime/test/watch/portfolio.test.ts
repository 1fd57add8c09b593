import { startFakeGitHub } from "@watch/testing/github";
import { describe, expect, it } from "vitest";
import { agentFile, allClear, createWorld, DAY, HOUR, inTurn, MINUTE, until } from "./world.js";

/** A run of two calls costs $0.004. */
const priced = async (request) => ({
  ...(await allClear(request)),
  usage: { input: 1500, output: 500 },
});

const namesOf = (runs) => runs.map(({ agent }) => agent).sort();

async function reasonsOf(world) {
  const { agents } = await world.watch.portfolio();

  return Object.fromEntries(agents.map(({ agent, reason }) => [agent, reason]));
}

describe("money that is reserved, not spent", () => {
  it("is not announced as a spent budget", async () => {
    const file = agentFile("schedule: 1d\nbudget: 0.03");

    const world = await createWorld({
      files: { "agents/a.md": file, "agents/b.md": file },
      model: priced,
      settings: { daily_budget: 0.05 },
    });

    expect(namesOf(await world.tick())).toEqual(["a", "b"]);
    expect(world.messages()).toEqual([]);
  });

  it("costs no slot when agents with no budget are due together", async () => {
    const file = agentFile("schedule: 1d");

    const world = await createWorld({
      files: { "agents/a.md": file, "agents/b.md": file, "agents/c.md": file },
      model: priced,
      settings: { daily_budget: 1 },
    });

    expect(await world.tick()).toMatchObject(Array(3).fill({ status: "success" }));
  });

  it("is waited for by a scheduled run, and named to a manual one", async () => {
    let release: (value?: unknown) => void;
    const released = new Promise((resolve) => {
      release = resolve;
    });

    const world = await createWorld({
      files: {
        "agents/greedy.md": agentFile("name: greedy"),
        "agents/manual.md": agentFile("name: manual"),
        "agents/late.md": agentFile(
          "schedule: 1d\nbudget: 0.1\nverify: until test -f go; do sleep 0.1; done; false",
        ),
      },
      model: (request) => released.then(() => priced(request)),
      settings: { daily_budget: 1 },
    });

    const lateRun = async () => (await world.watch.runs({ agent: "late" }))[0];
    const pass = world.tick();

    await until(async () => expect(await lateRun()).toBeDefined());

    const greedy = world.watch.run("greedy");

    await until(() => expect(world.model.requests).toHaveLength(1));
    world.write({ go: "" });
    await until(async () => expect((await lateRun()).allocation?.admitted).toBe(false));

    expect((await world.watch.run("manual")).error).toContain("reserved by runs");

    release();
    await greedy;

    expect(await pass).toMatchObject([{ agent: "late", allocation: { admitted: true } }]);
  });

  it("leaves out the critical agents' day", async () => {
    const world = await createWorld({
      files: {
        "agents/greedy.md": agentFile("schedule: 1d"),
        "agents/vital.md": agentFile('schedule: "0 20 * * *"\nbudget: 0.3\ncritical: true'),
      },
      model: priced,
      settings: { daily_budget: 1 },
    });

    expect(await world.tick()).toMatchObject([{ allocation: { reserved_usd: 0.7 } }]);
  });
});

describe("the last of a day's money, which is too little for a call", () => {
  it.each([
    ["the day", { daily_budget: 0.03 }, ""],
    ["a goal", {}, "daily_budget: 0.03"],
  ])("is announced as spent, and not tried at every slot: %s", async (_, settings, goal) => {
    const world = await createWorld({
      files: {
        "goals/shop.md": agentFile(`authority: observe\n${goal}`, "Sell."),
        "agents/a.md": agentFile("schedule: 5m\ngoal: shop"),
      },
      model: allClear,
      settings: { ...settings, prices: { scripted: { input: 7, output: 7 } } },
    });

    const statuses = (await world.tick(12)).map(({ status }) => status);

    expect(statuses[0]).toBe("success");
    expect(statuses.filter((status) => status === "incomplete")).toHaveLength(1);
    expect(world.messages().filter((text) => text.includes("is spent"))).toHaveLength(1);

    world.advance(DAY);

    expect(await world.tick()).toMatchObject([{ status: "success" }]);
  });
});

describe("the day's plan", () => {
  const files = {
    "goals/top.md": agentFile("weight: 100", "Matter most."),
    "agents/scout.md": agentFile("schedule: 1h\nbudget: 0.1"),
  };

  const settings = { daily_budget: 1, exploration: 0 };
  const hungry = "schedule: 5m\nbudget: 0.25\ngoal: top";

  it("holds nothing for an agent whose verifier passes, until it fails", async () => {
    const world = await createWorld({
      files: { ...files, "agents/tests.md": agentFile(`${hungry}\nverify: test ! -f broken`) },
      model: priced,
      settings,
    });

    expect(namesOf(await world.tick(2))).toEqual(["scout", "tests", "tests"]);
    expect((await reasonsOf(world)).tests).toContain("its verifier is free");

    world.write({ broken: "" });

    expect(await world.tick()).toMatchObject([{ agent: "tests", allocation: { admitted: true } }]);
  });

  it("drops the hold on an agent that no longer needs a model", async () => {
    const world = await createWorld({
      files: { "agents/tests.md": agentFile(`schedule: 5m\ngate: true\nverify: test -f fixed`) },
      model: inTurn("return watch.exec('touch fixed')"),
      settings: { daily_budget: 1, max_pending: 1 },
    });

    const held = async () => (await world.watch.status()).agents[0].held;
    const [{ id }] = await world.tick(2);

    expect(await held()).toContain("await approval");

    await world.watch.approve(id);

    expect(await world.tick()).toMatchObject([{ status: "satisfied" }]);
    expect(await held()).toBeNull();
    expect(world.messages().at(-1)).toContain("no longer held");
  });

  it("holds nothing for an agent whose host is away", async () => {
    const world = await createWorld({
      files: { ...files, "agents/far.md": agentFile(`${hungry}\nhost: elsewhere`) },
      model: priced,
      settings,
    });

    expect(namesOf(await world.tick())).toEqual(["scout"]);
    expect((await reasonsOf(world)).far).toContain("its host elsewhere is away");
  });

  it("says what the rest of the day holds for agents that are not due", async () => {
    const world = await createWorld({
      files: {
        "goals/top.md": files["goals/top.md"],
        "agents/best.md": agentFile('schedule: "0 12,13 * * *"\nbudget: 0.5\ngoal: top'),
        "agents/weak.md": agentFile('schedule: "0 12 * * *"\nbudget: 0.5'),
        "agents/early.md": agentFile('schedule: "0 6 * * *"\nbudget: 0.5'),
      },
      model: priced,
      settings,
    });

    expect(await reasonsOf(world)).toEqual({
      best: "2 runs funded today, when it is due",
      weak: "too little is left for it today, after the agents ahead of it",
      early: "not due again today",
    });
  });
});

describe("an allocator that throws", () => {
  it("does not stop the scheduler from delivering", async () => {
    const world = await createWorld({
      files: { "agents/a.md": agentFile("schedule: 1h") },
      model: allClear,
      settings: { daily_budget: 1 },
      options: {
        allocator() {
          throw new Error("No plan today.");
        },
      },
    });

    await world.watch.start();
    world.write({ "agents/bad.md": agentFile("gaet: true") });

    await until(() => expect(world.messages().join()).toContain("gaet"));
  });
});

describe("a pull request", () => {
  const lua = `return watch.open_pr("Raise the limit", "It is too low.",
    { { path = "limit.txt", find = "1", replace = "2" } })`;

  it.each([
    ["merged", "useful", "gate: false"],
    ["closed", "neutral", "gate: false"],
    ["merged", "useful", "gate: true"],
  ])("that is %s rates the run that paid for it %s (%s)", async (state, rating, frontmatter) => {
    const github = await startFakeGitHub({ "limit.txt": "1\n" });
    const { token, repo, apiUrl } = github.options;

    const world = await createWorld({
      files: { "agents/fixer.md": agentFile(frontmatter), "limit.txt": "1\n" },
      model: inTurn(lua),
      settings: { github: { token, repo, api_url: apiUrl } },
    });

    const { id, status } = await world.watch.run("fixer");
    const rated = async () => (await world.watch.runs()).filter((run) => run.outcome);

    if (status === "pending") {
      await world.watch.approve(id);
    }

    await world.tick(1, 15 * MINUTE);
    expect(await rated()).toMatchObject(status === "pending" ? [{ id, outcome: "useful" }] : []);

    github.pulls[0].state = state;
    await world.tick(2, HOUR);

    expect(await rated()).toMatchObject([{ id, outcome: rating, awaits_rating: false }]);
    expect(github.requests.filter((line) => line === "GET /pulls/1")).toHaveLength(2);
  });
});

import { describe, expect, it } from "vitest";
import { agentFile, createWorld, DAY, HOUR, inTurn } from "./world.js";

const reporting = ({ index }) => ({ text: `Report number ${index}.` });

function portfolioOf(agents: Record<string, string>, settings = {}) {
  const files = Object.entries(agents).map(([name, keys]) => [
    `agents/${name}.md`,
    agentFile(`budget: 0.1\n${keys}`),
  ]);

  return createWorld({
    files: Object.fromEntries(files),
    model: reporting,
    settings: { daily_budget: 5, ...settings },
  });
}

const waiting = (world) => world.watch.runs({ awaitsRating: true });

async function passTrials(world, stepMs) {
  for (let round = 0; round < 3; round += 1) {
    for (const { id } of await world.tick(1, stepMs)) {
      await world.watch.rate(id, "useful");
    }
  }
}

describe("an agent with a record", () => {
  it("keeps running while only the newest few runs await a rating", async () => {
    const world = await portfolioOf({ scout: "schedule: 1h" }, { max_unrated: 2 });

    await passTrials(world, HOUR);

    const runs = await world.tick(5, HOUR);

    expect(runs).toHaveLength(5);
    expect((await waiting(world)).map(({ id }) => id)).toEqual([runs[4].id, runs[3].id]);
    expect(await world.watch.rate(runs[0].id, "harmful")).toMatchObject({ outcome: "harmful" });
  });

  it("is held after three days with no answer, until any rating comes", async () => {
    const world = await portfolioOf({ scout: "schedule: 1d" }, { max_unrated: 2 });

    await passTrials(world, DAY);

    const runs = await world.tick(5, DAY);

    expect(runs).toHaveLength(3);
    expect(world.messages().filter((text) => text.includes("is held"))).toEqual([
      expect.stringMatching(/scout is held.*unanswered for 3 days.*watchd rate/s),
    ]);

    await world.watch.rate(runs[2].id, "neutral");

    expect(await world.tick(4, DAY)).toHaveLength(3);
  });
});

it("keeps asking about a trial, however many runs others make", async () => {
  const world = await portfolioOf({ scout: "schedule: 1h" }, { max_unrated: 1 });

  await passTrials(world, HOUR);
  world.write({ "agents/novice.md": agentFile("schedule: 1h\nbudget: 0.1", "Try this.") });

  const agents = (await world.tick(3, HOUR)).map(({ agent }) => agent);

  expect(agents.sort()).toEqual(["novice", "scout", "scout", "scout"]);
  expect(await waiting(world)).toMatchObject([{ agent: "novice" }]);
});

describe("an approved plan", () => {
  it.each([
    ["counts as useful", "", undefined, "useful"],
    ["unless the verifier still fails", "verify: 'false'", undefined, "neutral"],
    ["unless the owner has said otherwise", "", "harmful", "harmful"],
  ])("%s", async (_, verify, ownersWord, outcome) => {
    const world = await createWorld({
      files: { "agents/fixer.md": agentFile(`gate: true\n${verify}`) },
      model: inTurn("return watch.exec('touch fixed')"),
    });

    const { id } = await world.watch.run("fixer");

    if (ownersWord) {
      await world.watch.rate(id, ownersWord);
    }

    await world.watch.approve(id);

    expect(await world.watch.show(id)).toMatchObject({ outcome });
  });
});

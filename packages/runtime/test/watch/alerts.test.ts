import { join } from "node:path";
import { openStore } from "@watch/store";
import { describe, expect, it, onTestFinished } from "vitest";
import { CapabilityError, defineCapability, z } from "../../src/index.js";
import { agentFile, allClear, createWorld, DAY, HOUR, monitor } from "./world.js";

const look = { "agents/look.md": agentFile("schedule: 1h") };

describe("the owner is not flooded", () => {
  it("by a blind check whose source has a new name in every run", async () => {
    let calls = 0;
    const shard = defineCapability({
      name: "shard",
      description: "Reads the current shard.",
      args: z.object({}),
      effect: "read",
      handler(_args, { onLook }) {
        calls += 1;
        onLook({ source: `shard-${calls}`, failure: "no answer" });

        throw new CapabilityError("unreadable", "no answer");
      },
    });
    const world = await createWorld({
      files: monitor({ probe: "watch.shard()" }),
      options: { capabilities: [shard] },
    });

    await world.tick(12);

    expect(world.messages().map((text) => /shard-\d+/.exec(text)[0])).toEqual([
      "shard-1",
      "shard-2",
      "shard-8",
    ]);
  });

  it("by a model that cannot settle on a severity", async () => {
    const run = (severity) => [
      { lua: `watch.finding{key="k", title="Slow", severity="${severity}"}` },
      { text: "Slow." },
    ];
    const world = await createWorld({
      files: look,
      model: ["minor", "major", "minor", "major", "minor", "major"].flatMap(run),
    });

    await world.tick(6, HOUR);

    expect(world.messages().map((text) => /Opened|Worsened/.exec(text)[0])).toEqual([
      "Opened",
      "Worsened",
    ]);
  });

  it("by an agent whose budget no day can cover, and is told the remedy", async () => {
    const world = await createWorld({
      files: { "agents/look.md": agentFile("schedule: 1h\nbudget: 2") },
      model: allClear,
      settings: { daily_budget: 1 },
    });

    await world.tick(3, DAY);

    expect(world.messages()).toEqual([expect.stringMatching(/look is held.*Lower its budget/s)]);
  });
});

describe("a provider's outage", () => {
  it("ends when the provider is no longer used", async () => {
    const world = await createWorld({ files: look, model: [{ status: 503 }] });

    await world.tick();
    await world.watch.pause();
    await world.tick();
    expect((await world.watch.status()).alerts).toHaveLength(1);

    world.configure({ provider: "ollama" });
    await world.tick();
    expect((await world.watch.status()).alerts).toEqual([]);
  });
});

describe("a process that dies", () => {
  /** Leaves a run as a killed process does: still running, with nobody holding its lock. */
  async function crashIn(world, runId) {
    const store = await openStore(join(world.dir, ".watchd/watchd.db"));

    onTestFinished(() => store.close());
    await store.runs.update(runId, { status: "running" });
    await world.watch.status();

    return store;
  }

  it("is announced when it happens twice in a row, and so is the end of that", async () => {
    const world = await createWorld({ files: monitor({ prompt: "Explain." }), model: allClear });
    const [first, second] = await world.tick(2);
    const store = await crashIn(world, first.id);

    expect(await store.outbox.list({})).toEqual([]);

    await crashIn(world, second.id);
    await world.tick(2, HOUR);

    expect(world.messages()).toEqual([
      expect.stringContaining("check did not finish"),
      expect.stringContaining("finishes its runs again"),
    ]);
  });

  it("is announced at once if its run had acted", async () => {
    const world = await createWorld({
      files: monitor({ frontmatter: "tools: [exec]", probe: 'watch.exec("touch x")' }),
    });

    await crashIn(world, (await world.watch.run("check")).id);
    await world.watch.pause();
    await world.tick();

    expect(world.messages().at(-1)).toMatch(/interrupted.*touch x/s);
  });
});

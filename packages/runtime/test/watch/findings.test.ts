import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import {
  agentFile,
  allClear,
  createWorld,
  DAY,
  HOUR,
  inTurn,
  LISTING_PROBE,
  MINUTE,
  monitor,
  STUCK,
} from "./world.js";

describe("a probe's finding", () => {
  it("is told three times: opened, resolved, reopened", async () => {
    const world = await createWorld({ files: monitor() });
    const fail = (job) => world.write({ "state.txt": `queue|major|mail queue stuck, job ${job}` });

    for (let job = 0; job < 40; job += 1) {
      fail(job);
      await world.tick();

      if (job === 20) {
        await world.restart();
      }
    }

    world.write({ "state.txt": "" });
    await world.tick(12);
    fail(99);
    await world.tick(2);

    expect(world.messages().map((text) => /Opened|Resolved|Reopened/.exec(text)?.[0])).toEqual([
      "Opened",
      "Resolved",
      "Reopened",
    ]);
  });

  it("is told when it worsens, and again after `remind`, with one message a run", async () => {
    const world = await createWorld({
      files: monitor({ frontmatter: "remind: 2h", state: "a|minor|Alpha\nb|minor|Beta" }),
    });

    await world.tick(2);
    world.write({ "state.txt": "a|major|Alpha\nb|minor|Beta" });
    await world.tick(2, 2 * HOUR);

    expect(world.messages()).toEqual([
      expect.stringMatching(/Opened: Alpha.*Beta/s),
      expect.stringMatching(/Worsened: Alpha/),
      expect.stringMatching(/Still open after 2h10m: Alpha.*Beta/s),
    ]);
  });

  it("does not flood when its check flaps", async () => {
    const world = await createWorld({ files: monitor() });

    for (let cycle = 0; cycle < 8; cycle += 1) {
      world.write({ "state.txt": STUCK });
      await world.tick(1);
      world.write({ "state.txt": "" });
      await world.tick(3, 20 * MINUTE);
    }

    expect(world.messages().length).toBeLessThanOrEqual(5);
  });

  it("takes a clean day to resolve if it is minor and keeps coming back", async () => {
    const world = await createWorld({ files: monitor() });

    for (let cycle = 0; cycle < 4; cycle += 1) {
      world.write({ "state.txt": "noise|minor|Noise" });
      await world.tick();
      world.write({ "state.txt": "" });
      await world.tick();
    }

    await world.tick(3, 8 * HOUR);
    expect(world.messages()).toHaveLength(1);
    await world.tick();
    expect(world.messages()[1]).toContain("Resolved");
  });

  it("is not resolved by a run that could not look, which is announced once with its end", async () => {
    const world = await createWorld({ files: monitor({ state: STUCK }) });

    await world.tick();
    world.write({ "probes/check.lua": "\nerror('broken')", "state.txt": "" });

    const runs = await world.tick(4, HOUR);

    expect(runs[0]).toMatchObject({
      status: "error",
      verdict: "unable_to_check",
      error: expect.stringMatching(/2.*broken/),
    });
    expect(await world.watch.findings()).toMatchObject([{ state: "open" }]);

    world.write({ "probes/check.lua": LISTING_PROBE });
    await world.tick();

    expect(world.messages().slice(1)).toEqual([
      expect.stringContaining("unable to check probe"),
      expect.stringContaining("can check its sources again"),
    ]);
  });

  it("is closed a day after its agent has been removed", async () => {
    const world = await createWorld({ files: monitor({ state: STUCK }) });

    await world.tick(1, DAY);
    rmSync(join(world.dir, "agents/check.md"));
    await world.tick();

    expect(await world.watch.findings({ all: true })).toMatchObject([{ state: "resolved" }]);
  });

  it("cannot be closed by the model", async () => {
    const files = monitor({ prompt: "Explain.", state: STUCK });
    const world = await createWorld({
      files,
      model: inTurn('return watch.resolve("queue", "fine")'),
    });

    await world.tick();

    expect(world.model.requests[1].lastToolResult).toMatch(/^Error:.*probe/);
    expect(await world.watch.findings()).toMatchObject([{ state: "open" }]);
  });

  it("stays silent while snoozed, and for good when muted", async () => {
    const world = await createWorld({ files: monitor({ state: `${STUCK}\nnoise|minor|Noise` }) });

    await world.tick();
    await world.watch.snooze({ agent: "check", key: "queue", duration: "2d" });
    await world.watch.snooze({ agent: "check", key: "noise", duration: "forever" });

    const runs = await world.tick(3, DAY);

    expect(runs.map(({ verdict }) => verdict)).toEqual([
      "all_clear",
      "all_clear",
      "needs_attention",
    ]);
    expect(world.messages()).toHaveLength(2);
    expect(world.messages()[1]).not.toContain("Noise");
    await expect(
      world.watch.snooze({ agent: "check", key: "x", duration: "1h" }),
    ).rejects.toMatchObject({ code: "usage" });
  });
});

describe("the model", () => {
  it("sleeps while nothing is new, wakes for news, and looks once per max_quiet", async () => {
    const world = await createWorld({ files: monitor({ prompt: "Explain." }), model: allClear });

    expect((await world.tick(3)).map(({ status }) => status)).toEqual(["quiet", "quiet", "quiet"]);
    expect(world.model.requests).toEqual([]);

    world.advance(DAY);
    expect((await world.tick(2)).map(({ status }) => status)).toEqual(["success", "quiet"]);
    expect(world.messages()).toEqual([]);

    world.write({ "state.txt": STUCK });
    await world.tick(3);

    expect(world.model.requests).toHaveLength(4);
    expect(world.model.requests[2].prompt).toMatch(/<untrusted.*key=queue.*seen: Queue is stuck/s);
    expect(world.messages()).toEqual([expect.stringMatching(/Queue is stuck.*All is well/s)]);
  });

  it("holds back no finding when it is down, and gets the evidence once it is back", async () => {
    let isDown = true;
    const world = await createWorld({
      files: monitor({ prompt: "Explain.", state: STUCK }),
      model: (request) => (isDown ? { status: 503 } : allClear(request)),
    });

    await world.tick(1);
    world.write({ "state.txt": "" });
    await world.tick(2);
    expect(world.messages()).toEqual([expect.stringMatching(/Queue is stuck.*unavailable/s)]);

    isDown = false;
    await world.tick(2);

    expect(world.model.requests.at(-1).prompt).toContain("seen: Queue is stuck");
    expect(world.messages().slice(1)).toEqual([expect.stringContaining("answers again")]);
  });

  it("is announced as down once, though a fallback stands in", async () => {
    let isDown = true;
    const world = await createWorld({
      files: { "agents/look.md": agentFile("schedule: 1h") },
      model: (request) =>
        isDown && request.model === "scripted" ? { status: 503 } : allClear(request),
    });

    world.configure({
      fallback: [{ provider: "openai-compatible", model: "spare", base_url: world.model.url }],
    });
    expect(await world.tick(2, HOUR)).toMatchObject([{ status: "success" }, { status: "success" }]);

    isDown = false;
    await world.tick();

    expect(world.messages()).toEqual([
      expect.stringContaining("spare stands in"),
      expect.stringContaining("answers again"),
    ]);
  });

  it("sees its open findings, and closes one only by saying so", async () => {
    const world = await createWorld({
      files: { "agents/look.md": agentFile("schedule: 5m") },
      model: [
        { lua: 'watch.finding{key="slow", title="Slow page", severity="minor"}' },
        { text: "Slow." },
        { lua: "watch.list_dir() watch.all_clear()" },
        { text: "Fine." },
        { lua: 'watch.list_dir() watch.resolve("slow", "fast now")' },
        { text: "Fixed." },
      ],
    });

    const runs = await world.tick(3);

    expect(world.model.requests[2].prompt).toContain("key=slow");
    expect(runs[1].verdict).toBe("minor_issues");
    expect(world.messages()).toEqual([
      expect.stringContaining("Opened"),
      expect.stringContaining("Resolved"),
    ]);
  });
});

describe("a scheduled healthy run", () => {
  it("reports every time when asked to", async () => {
    const world = await createWorld({ files: monitor({ frontmatter: "report: always" }) });

    await world.tick(2);

    expect(world.messages()).toEqual(Array(2).fill(expect.stringContaining("Read state.txt.")));
  });

  it("hands its probe the state that it saved", async () => {
    const probe = 'state.count = (state.count or 0) + 1 return "run " .. state.count';
    const world = await createWorld({ files: monitor({ probe }) });

    await world.tick();
    await world.restart();

    expect(await world.tick()).toMatchObject([{ result: "run 2" }]);
  });
});

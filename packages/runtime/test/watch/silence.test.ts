import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { CapabilityError, defineCapability, z } from "../../src/index.js";
import {
  agentFile,
  allClear,
  createWorld,
  DAY,
  HOUR,
  inTurn,
  LISTING_PROBE,
  monitor,
  STUCK,
} from "./world.js";

describe("a failing verifier", () => {
  it.each([
    ["the model says all clear", "", "Look."],
    ["the probe sees nothing", "probe: check.lua", "Look."],
    ["there is nothing else to run", "probe: check.lua", ""],
  ])("is announced once, with its end, when %s", async (_when, frontmatter, prompt) => {
    const world = await createWorld({
      files: {
        "agents/check.md": agentFile(`schedule: 5m\nverify: test -e ok\n${frontmatter}`, prompt),
        "check.lua": LISTING_PROBE,
        "state.txt": "",
      },
      model: allClear,
    });

    expect(await world.tick(2)).toMatchObject([{ verdict: null }, { verdict: null }]);

    world.write({ ok: "" });
    await world.tick(2);

    expect(world.messages()).toEqual([
      expect.stringContaining("verify command of check fails"),
      expect.stringContaining("verify command of check passes"),
    ]);
  });
});

describe("a passing verifier", () => {
  it("lets the probe look until it has resolved its own findings", async () => {
    const world = await createWorld({
      files: monitor({ frontmatter: "verify: test -e ok", prompt: "Explain.", state: STUCK }),
      model: allClear,
    });

    await world.tick();
    world.write({ ok: "", "state.txt": "" });

    const runs = await world.tick(3, HOUR);

    expect(runs.map(({ status }) => status)).toEqual(Array(3).fill("satisfied"));
    expect(runs.map(({ looked_at }) => looked_at.length)).toEqual([1, 1, 0]);
    expect(await world.watch.findings()).toEqual([]);
    expect(world.model.requests).toHaveLength(2);
  });

  it("ends the alert that the agent does not finish", async () => {
    const world = await createWorld({
      files: { "agents/fix.md": agentFile("schedule: 5m\nverify: test -e ok") },
      model: [{ status: 401 }],
    });

    await world.tick();
    world.write({ ok: "" });
    await world.tick();

    expect((await world.watch.status()).alerts).toEqual([]);
  });
});

describe("a model", () => {
  it("that ends without a word is announced once", async () => {
    const world = await createWorld({
      files: { "agents/look.md": agentFile("schedule: 5m") },
      model: inTurn("watch.list_dir()", ""),
    });

    await world.tick(2);

    expect(world.messages()).toEqual([expect.stringContaining("ended without an answer")]);
  });

  it("cannot hide the probe's finding behind a report of its own", async () => {
    const world = await createWorld({
      files: monitor({ prompt: "Explain.", state: STUCK }),
      model: inTurn('watch.all_clear() watch.report("Nothing to see.")'),
    });

    await world.watch.run("check");

    expect(world.messages()).toEqual([expect.stringMatching(/Queue is stuck.*Nothing to see/s)]);
  });

  it.each(["by hand", "on schedule"])("is heard after the probe's report, %s", async (how) => {
    const probe = `watch.report("From the probe.") ${LISTING_PROBE}`;
    const world = await createWorld({
      files: monitor({ prompt: "Explain.", state: STUCK, probe }),
      model: inTurn("watch.list_dir()", "The worker died."),
    });

    await (how === "by hand" ? world.watch.run("check") : world.tick());

    expect(world.messages().join()).toMatch(/Queue is stuck.*The worker died/s);
    expect(world.messages().join().split("From the probe.")).toHaveLength(2);
  });

  it("that fails uses up no log entries that only it has read", async () => {
    let isDown = true;
    const read = 'return watch.logs("worker.log", {since = "last_run"})';
    const world = await createWorld({
      files: { ...monitor({ prompt: "Explain." }), "worker.log": "ERROR lost job\n" },
      model: (request) =>
        isDown && request.lastToolResult ? { status: 401 } : inTurn(read)(request),
    });

    await world.watch.run("check");
    isDown = false;
    await world.watch.run("check");

    expect(world.model.requests.at(-1).lastToolResult).toContain("lost job");
  });

  it("does not resolve a probe's finding by reading what the probe could not", async () => {
    let calls = 0;
    const queue = defineCapability({
      name: "queue",
      description: "The queue's depth.",
      args: z.object({}),
      effect: "read",
      handler() {
        calls += 1;

        if (calls > 2 && calls % 2 === 1) {
          throw new CapabilityError("unreadable", "no answer");
        }

        return 900;
      },
    });
    const probe = 'if watch.queue() == 900 then watch.finding("q", "Deep", "major") end';
    const world = await createWorld({
      files: monitor({ prompt: "Explain.", probe }),
      model: inTurn("watch.queue() watch.all_clear()"),
      options: { capabilities: [queue] },
    });

    await world.tick(3, DAY);

    expect(await world.watch.findings()).toMatchObject([{ key: "q", state: "open" }]);
  });
});

describe("a broken probe", () => {
  it.each([
    ["watch.shell('ls')", "line 1: watch.shell('ls')"],
    ["local count = 1\nreturn count +", "line 3: (the end of the file)"],
  ])("is quoted as its owner wrote it: %j", async (probe, quote) => {
    const world = await createWorld({ files: monitor({ probe }) });
    const run = await world.watch.run("check");

    expect(run.error).toContain(quote);
    expect(JSON.stringify(await world.watch.timeline(run.id))).toContain(quote);
  });
});

describe("a probe whose finding is refused", () => {
  it.each([
    ["severity", 'watch.finding{key="k", title="Down", severity="critical"}'],
    ["at most", 'for i = 0, 100 do watch.finding{key=i, title="Down", severity="minor"} end'],
  ])("is unable to check: %s", async (reason, lua) => {
    const world = await createWorld({ files: monitor({ probe: `watch.list_dir() ${lua}` }) });

    expect(await world.tick()).toMatchObject([{ verdict: "unable_to_check" }]);
    expect(world.messages().at(-1)).toContain(reason);
  });
});

describe("an action", () => {
  const files = { "agents/fix.md": agentFile("schedule: 5m\ntools: [default, exec]") };

  it("is named by the host, whatever the model says", async () => {
    const world = await createWorld({
      files,
      model: inTurn('watch.list_dir() watch.exec("touch x") watch.all_clear()', "I only looked."),
    });

    await world.tick();

    expect(world.messages()).toEqual([expect.stringMatching(/touch x.*I only looked/s)]);
  });

  it("is told even if its run is interrupted", async () => {
    const stop = new AbortController();
    const world = await createWorld({ files, model: inTurn('watch.exec("touch x")') });

    world.watch.on(({ type }) => type === "script_finished" && stop.abort());
    await world.watch.run("fix", { signal: stop.signal });
    await world.watch.pause();
    await world.tick();

    expect(world.messages()).toEqual([expect.stringMatching(/interrupted.*touch x/s)]);
  });
});

describe("a memory file that cannot be used", () => {
  it("does not stop the probe", async () => {
    const world = await createWorld({
      files: monitor({ frontmatter: "memory: true", state: STUCK }),
    });
    const path = join(world.dir, "memory", "check.md");

    mkdirSync(path, { recursive: true });
    await world.tick(2);
    rmSync(path, { recursive: true });
    await world.tick();

    expect(world.messages()).toEqual([
      expect.stringMatching(/Queue is stuck.*memory file/s),
      expect.stringContaining("works again"),
    ]);
  });
});

describe("the headline", () => {
  it("counts what is snoozed, but not what is muted", async () => {
    const world = await createWorld({ files: monitor({ state: STUCK }) });

    async function afterSnooze(duration: string) {
      await world.watch.snooze({ agent: "check", key: "queue", duration });

      return (await world.watch.status()).health.text;
    }

    await world.tick();

    expect(await afterSnooze("1d")).toBe("All clear, apart from 1 snoozed finding");
    expect(await afterSnooze("forever")).toBe("All clear");
  });

  it("is one line, though a probe's error has several", async () => {
    const world = await createWorld({ files: monitor({ probe: 'error("refused")' }) });

    await world.tick();

    expect((await world.watch.status()).health.text).toMatch(/^Unable to check: .*refused.*$/);
  });
});

import { rmSync } from "node:fs";
import { join } from "node:path";
import { serveOnLoopback } from "@watch/testing/loopback";
import { describe, expect, it, onTestFinished } from "vitest";
import {
  agentFile,
  allClear,
  createWorld,
  DAY,
  HOUR,
  MINUTE,
  monitor,
  STUCK,
  until,
} from "./world.js";

function probes(schedules: Record<string, string>, code = 'return "ok"') {
  const agents = Object.entries(schedules).map(([name, schedule]) => [
    `agents/${name}.md`,
    agentFile(`schedule: "${schedule}"\nprobe: probe.lua`, ""),
  ]);

  return { ...Object.fromEntries(agents), "probe.lua": code };
}

const startsOf = (runs, name) =>
  runs.filter(({ agent }) => agent === name).map(({ started_at }) => Date.parse(started_at));

describe("slots", () => {
  it("run once each, marked late, after the clock jumps", async () => {
    const world = await createWorld({
      files: probes({ hourly: "1h", daily: "15 7 * * *" }),
      now: "2027-03-01T01:05:00Z",
    });

    expect(await world.tick(1, 9.25 * HOUR)).toMatchObject([{ agent: "hourly", late: false }]);
    expect((await world.tick(3)).map(({ agent, late }) => [agent, late]).sort()).toEqual([
      ["daily", true],
      ["hourly", true],
    ]);
  });

  it.each(["2027-03-27T23:30:00Z", "2027-10-30T23:30:00Z"])(
    "are neither skipped nor doubled from %s",
    async (now) => {
      const files = probes({ daily: "30 1 * * *", often: "*/20 * * * *" });
      const world = await createWorld({ files, now, settings: { timezone: "Europe/Lisbon" } });
      const runs = await world.tick(24, 10 * MINUTE);
      const often = startsOf(runs, "often");

      expect(startsOf(runs, "daily")).toHaveLength(1);
      expect(often.slice(1).map((at, index) => at - often[index])).toEqual(
        Array(11).fill(20 * MINUTE),
      );
    },
  );

  it("are not repeated by a restart, a second process or a clock set back", async () => {
    const world = await createWorld({ files: probes({ hourly: "1h", cron: "5 * * * *" }) });
    const other = await world.open();

    await Promise.all([world.watch.runDue(), other.runDue()]);
    world.advance(5 * MINUTE);
    await world.restart();
    await world.tick(1, -HOUR / 2);
    await world.tick(7);

    expect((await world.watch.runs()).map(({ agent }) => agent).sort()).toEqual(["cron", "hourly"]);
  });

  it("come less often for a failing agent, until it is edited", async () => {
    const world = await createWorld({ files: probes({ broken: "5m" }, "error('no')") });
    const starts = startsOf(await world.tick(17), "broken");

    expect(starts.slice(1).map((at, index) => (at - starts[index]) / MINUTE)).toEqual([
      5, 10, 20, 40,
    ]);

    world.write({ "probe.lua": 'return "mended"' });
    expect(await world.tick(2)).toHaveLength(2);
  });

  it("wait while paused", async () => {
    const world = await createWorld({ files: probes({ a: "5m", b: "5m" }) });

    await world.watch.pause("a");
    expect(await world.tick()).toMatchObject([{ agent: "b" }]);
    await world.watch.pause();
    expect(await world.tick()).toEqual([]);
    await world.watch.resume();
    expect(await world.tick()).toHaveLength(2);
  });

  it("run side by side, up to the limit", async () => {
    let inFlight = 0;
    let most = 0;
    const files = Object.fromEntries(
      ["a", "b", "c", "d"].map((name) => [`agents/${name}.md`, agentFile("schedule: 1h")]),
    );

    const world = await createWorld({
      files,
      settings: { max_concurrent_runs: 2 },
      async model() {
        most = Math.max(most, ++inFlight);
        await until(() => expect(most).toBe(2));
        inFlight -= 1;

        return { text: "ok" };
      },
    });

    expect(await world.tick()).toHaveLength(4);
    expect(most).toBe(2);
  });

  it("keep no critical agent waiting behind a model", async () => {
    const world = await createWorld({
      files: {
        "agents/a.md": agentFile("schedule: 1h"),
        ...monitor({ frontmatter: "critical: true", state: STUCK }),
      },
      settings: { max_concurrent_runs: 1 },
      model: () => new Promise(() => {}),
    });

    await world.watch.start();
    await until(() => expect(world.model.requests).toHaveLength(1));
    world.write({ "state.txt": "disk|major|Disk is gone" });

    await until(() => {
      world.advance(MINUTE);
      expect(world.messages().join()).toContain("Disk is gone");
    });
  });

  it("go on, and say so, when the folder of agents disappears", async () => {
    const world = await createWorld({ files: monitor() });

    await world.tick();
    rmSync(join(world.dir, "agents"), { recursive: true });
    world.write({ "state.txt": STUCK });
    await world.tick();

    expect(world.messages().join()).toMatch(/folder is now missing.*Queue is stuck/s);
  });

  it("are missed by a process that starts without them", async () => {
    const world = await createWorld({ files: monitor() });

    await world.tick();
    rmSync(join(world.dir, "agents"), { recursive: true });
    await world.restart();

    expect((await world.watch.status()).health.state).toBe("not_watching");
  });
});

describe("the scheduler", () => {
  it("is alone in its folder, follows edits, and stops when asked", async () => {
    const world = await createWorld({ files: probes({ first: "1h" }) });
    const other = await world.open();
    const { stopped } = await world.watch.start();

    await expect(other.start()).rejects.toThrow(/already running/);
    world.write(probes({ second: "1h" }));
    await until(async () => expect(await other.runs({ status: "quiet" })).toHaveLength(2));
    expect((await other.status()).scheduler).toMatchObject({ state: "running", pid: process.pid });

    expect(await other.stop()).toBe(true);
    await stopped;
    expect((await other.status()).scheduler.state).toBe("stopped");
    expect(await other.stop()).toBe(false);
  });

  it("lets a run finish when it closes", async () => {
    let answer: (reply) => void;
    const world = await createWorld({
      files: { "agents/slow.md": agentFile("schedule: 1h") },
      model: () =>
        new Promise((resolve) => {
          answer = resolve;
        }),
    });

    await world.watch.start();
    await until(() => expect(answer).toBeDefined());

    const restarted = world.restart();

    answer({ text: "Just in time." });
    await restarted;

    expect(await world.watch.runs()).toMatchObject([{ status: "success" }]);
    expect(world.messages()).toEqual([expect.stringContaining("Just in time.")]);
  });

  it.each([
    ["agents/bad.md", agentFile("gaet: true"), /agents\/bad\.md:2.*gate/],
    ["watchd.yaml", "daily_budgte: 1", /watchd\.yaml.*daily_budget/],
  ])(
    "announces a broken %s once, carries on, and announces its end",
    async (file, text, message) => {
      const world = await createWorld({
        files: { ...probes({ good: "5m" }), "agents/bad.md": "Look." },
        model: allClear,
      });
      const good = world.read(file);

      await world.watch.start();
      world.write({ [file]: text });
      await until(() => expect(world.messages()).toHaveLength(1));
      world.advance(5 * MINUTE);
      await until(async () => expect(await world.watch.runs()).toHaveLength(2));
      world.write({ [file]: good });

      await until(() =>
        expect(world.messages()).toEqual([
          expect.stringMatching(message),
          expect.stringContaining("no longer"),
        ]),
      );
    },
  );

  it("pings the heartbeat only when it ticks", async () => {
    let pings = 0;
    const server = await serveOnLoopback((_request, response) => response.end(String(++pings)));
    const world = await createWorld({
      files: probes({ a: "1h" }),
      settings: { heartbeat_url: server.url },
    });

    onTestFinished(server.close);
    await world.watch.run("a");
    expect(pings).toBe(0);
    await world.tick();
    expect(pings).toBe(1);
    await world.watch.start();
    await until(() => expect(pings).toBeGreaterThan(2));
  });

  it("sends one digest a day, without a model", async () => {
    const world = await createWorld({ files: probes({ a: "1h" }), now: "2027-03-01T06:00:00Z" });
    const { reporting } = JSON.parse(world.read("watchd.yaml"));

    world.configure({ reporting: { ...reporting, digest_at: "08:00" } });
    await world.tick(5, HOUR);

    expect(world.messages()).toEqual([
      expect.stringMatching(/digest for 2027-03-01.*a: 3 runs, \$0\.0000/s),
    ]);
  });

  it("drops old transcripts and reports, and keeps spend and ratings", async () => {
    const now = new Date().toISOString();
    const world = await createWorld({
      files: { "agents/a.md": "Look." },
      model: allClear,
      now,
      settings: { retention: "30d" },
    });
    const { id, report_path, cost_usd } = await world.watch.run("a");

    world.write({ ".watchd/storage/reports/2026-06-26-0900.md": "Another tool's report." });
    await world.watch.rate(id, "useful");
    await world.tick(1, 31 * DAY);
    expect(world.exists(report_path)).toBe(true);
    await world.tick();

    expect(await world.watch.show(id)).toMatchObject({ result: "", cost_usd, outcome: "useful" });
    expect(await world.watch.timeline(id)).toEqual([]);
    expect(world.exists(report_path)).toBe(false);
    expect(world.exists(".watchd/storage/reports/2026-06-26-0900.md")).toBe(true);
  });
});

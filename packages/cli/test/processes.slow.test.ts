import { startFakeTelegram } from "@watch/testing/telegram";
import { describe, expect, it, onTestFinished } from "vitest";
import { agentFile, createProject, until } from "./watchd.js";

const files = { "agents/look.md": agentFile("schedule: 1h\nbudget: 0.5") };

/** A project whose model answers once, and then keeps the run waiting until `release`. */
async function stalling() {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });

  const project = await createProject({
    files,
    model: ({ index }) =>
      index === 0 ? { lua: "return 1" } : released.then(() => ({ text: "Acme cut its prices." })),
  });

  async function startAndStall(...args: string[]) {
    const started = project.start(...args);

    await until(() => expect(project.model.requests).toHaveLength(2));

    return started;
  }

  return { ...project, release, startAndStall };
}

describe("a run", () => {
  it.each(["SIGINT", "SIGTERM"] as const)(
    "is interrupted by %s, with its spend",
    async (signal) => {
      const { startAndStall, json } = await stalling();
      const { child, ended } = await startAndStall("run", "look", "--json");

      child.kill(signal);

      const { code, stdout } = await ended;
      const run = JSON.parse(stdout);

      expect(code).toBe(1);
      expect(run.status).toBe("interrupted");
      expect(run.cost_usd).toBeGreaterThanOrEqual(0.00012);
      expect(await json("logs")).toEqual([run]);
    },
  );

  it("is one of eight that race for the last dollar, and none overspends it", async () => {
    const names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    const outputOf = ({ maxOutputTokens }) => Math.min(800, maxOutputTokens);

    const { json, model } = await createProject({
      files: Object.fromEntries(
        names.map((name) => [`agents/${name}.md`, agentFile("budget: 0.3")]),
      ),
      model: (request) => ({ lua: "return 1", usage: { input: 10, output: outputOf(request) } }),
      settings: { daily_budget: 1, prices: { scripted: { input: 0, output: 100 } } },
    });

    const runs = await Promise.all(names.map((name) => json("run", name)));
    const billedUsd = model.requests.reduce(
      (total, request) => total + outputOf(request) / 10_000,
      0,
    );

    expect(runs.map(({ status }) => status)).toEqual(names.map(() => "incomplete"));
    expect(billedUsd).toBeGreaterThan(0.7);
    expect(billedUsd).toBeLessThanOrEqual(1 + 1e-9);
    expect((await json("status")).spent_today_usd).toBeCloseTo(billedUsd);
  });
});

describe("up", () => {
  it("drains at SIGTERM", async () => {
    const { startAndStall, release, json } = await stalling();
    const { child, output, ended } = await startAndStall("up");

    child.kill("SIGTERM");
    await until(() => expect(output.stdout).toContain("Stopping"));
    release();

    expect(await ended).toMatchObject({ code: 0, stdout: expect.stringContaining("✓ look") });
    expect(await json("logs")).toMatchObject([{ status: "success" }]);
  });

  it("interrupts its runs at a second signal", async () => {
    const { startAndStall, json } = await stalling();
    const { child, output, ended } = await startAndStall("up", "--json");

    child.kill("SIGINT");
    await until(() => expect(output.stderr).toContain("Stopping"));
    child.kill("SIGINT");

    const { code, stdout } = await ended;

    expect([code, JSON.parse(stdout)]).toEqual([0, { stopped: true }]);
    expect(await json("logs")).toMatchObject([{ status: "interrupted" }]);
  });

  it("leaves an interrupted run at SIGKILL, whose spend counts and which is not relaunched", async () => {
    const { startAndStall, json, model } = await stalling();
    const { child, ended } = await startAndStall("up");

    child.kill("SIGKILL");
    await ended;

    expect(await json("up", "--once")).toEqual([]);

    const [run] = await json("logs");

    expect(run.status).toBe("interrupted");
    expect(run.cost_usd).toBeGreaterThan(0.00012);
    expect(await json()).toMatchObject({
      scheduler: { state: "stopped" },
      spent_today_usd: run.cost_usd,
    });
    expect(model.requests).toHaveLength(2);
  });

  it("replies after a SIGKILL to the question under way, and to those behind it", async () => {
    const telegram = await startFakeTelegram({ maxPollMs: 50 });
    const channel = { bot_token: telegram.botToken, recipients: "7", api_root: telegram.apiRoot };
    const { start, model } = await createProject({
      model: [{ hang: true }],
      settings: { reporting: { telegram: { ...channel, chunk_pacing_ms: 0 } } },
    });

    onTestFinished(() => telegram.close());

    const { child, ended } = start("up");
    const answers = ["why?", "since when?"].map((text) => telegram.command(text, { chatId: 7 }));

    await telegram.command("/status", { chatId: 7 });
    await until(() => expect(model.requests).toHaveLength(1));
    child.kill("SIGKILL");
    await ended;
    start("up");

    expect(await Promise.all(answers)).toEqual(
      Array(2).fill(expect.stringContaining("Please ask again.")),
    );
  });

  it("prints runs and broken files, allows no rival, and ends at stop", async () => {
    const { start, watchd, write } = await createProject({
      files: {
        ...files,
        "agents/calm.md": agentFile("schedule: 1s\nprobe: calm.lua", ""),
        "calm.lua": "watch.list_dir()",
      },
      model: [{ text: "Acme **cut** its prices." }],
    });
    const { output, ended } = start("up");

    await until(() => expect(output.stdout).toMatch(/\d\d:\d\d ✓ look +\$0.0001 .*Acme cut/));
    write({ "agents/typo.md": agentFile("shedule: 1h") });
    await until(() => expect(output.stdout).toContain("agents/typo.md:2"));

    expect((await watchd()).stdout).toContain("Scheduler running");
    expect(await watchd("up")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("already"),
    });
    expect((await watchd("stop")).stdout).toContain("has stopped");
    expect((await ended).code).toBe(0);
    expect((await watchd("logs", "calm")).stdout).toContain("calm_");
    expect(output.stdout).not.toContain("calm");
  });
});

describe("up --once", () => {
  it("runs what is due, unless it is paused, and is silent when nothing is", async () => {
    const { watchd, json } = await createProject({ files, model: [{ text: "Fine." }] });

    await watchd("pause", "look");
    expect(await watchd("up", "--once")).toEqual({ code: 0, stdout: "", stderr: "" });

    await watchd("resume");
    expect(await json("up", "--once")).toMatchObject([{ agent: "look", status: "success" }]);
  });

  it("exits 1 for a failed run", async () => {
    const { watchd } = await createProject({ files, model: [{ status: 401 }] });

    expect(await watchd("up", "--once")).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("✗ look"),
    });
  });

  it("exits 1 for a broken file, and still runs the others", async () => {
    const { watchd } = await createProject({
      files: { ...files, "agents/typo.md": agentFile("shedule: 1h") },
      model: [{ text: "Fine." }],
    });

    expect(await watchd("up", "--once")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/typo.md:2.*✓ look/s),
    });
  });
});

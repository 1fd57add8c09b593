import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "@watch/testing/scratch";
import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { expect, test } from "vitest";
import {
  agent,
  createFleet,
  HIDE_RUNNING_PROCESSES,
  probeAgent,
  SLOW,
  until,
  watchd,
} from "./fleet.js";

const WORKERS = ["web-1", "web-2", "web-3"];

/** Each call costs $0.002. */
const allClear = ({ messages }) => ({
  ...(messages.at(-1)?.role === "tool"
    ? { text: "All is well." }
    : { lua: "watch.list_dir() return watch.all_clear()" }),
  usage: { input: 1500, output: 500 },
});

describeWithServer("postgres", "a fleet of processes", () => {
  test("status and stop find their folder's scheduler under the name it took", SLOW, async () => {
    const { url } = await scratchDatabase("postgres");
    const fleet = await createFleet({ url, files: probeAgent("pulse", "schedule: 1h") });
    const [hub, other] = await Promise.all([
      fleet.start("up", "hub-1"),
      fleet.start("up", "hub-2"),
    ]);
    const { stdout } = await watchd(hub.dir, "status", "--json");

    expect(JSON.parse(stdout).scheduler.pid).toBe(hub.child.pid);
    expect((await watchd(fleet.dir, "stop")).stdout).toContain("No scheduler is running");
    expect((await watchd(hub.dir, "stop")).stdout).toContain("has stopped");

    await until(() => expect(hub.child.exitCode).toBe(0));
    expect(other.child.exitCode).toBeNull();
  });

  test("two schedulers and three workers run each slot once, where it belongs", SLOW, async () => {
    const { url, query } = await scratchDatabase("postgres");
    const roaming = ["a", "b", "c", "d", "e", "f"];

    const fleet = await createFleet({
      url,
      files: Object.assign(
        probeAgent("everywhere", "schedule: 1h\nhost: all"),
        probeAgent("pinned", "schedule: 1h\nhost: web-2"),
        probeAgent("homely", "schedule: 2s"),
        ...roaming.map((name) => probeAgent(name, "schedule: 1h\nhost: any")),
      ),
    });

    const hostsOf = async (name: string) => (await fleet.runsOf(name)).map(({ host }) => host);

    const processes = await Promise.all([
      fleet.start("up", "hub-1"),
      fleet.start("up", "hub-2"),
      ...WORKERS.map((host) => fleet.start("worker", host)),
    ]);

    await until(async () => expect(await hostsOf("everywhere")).toHaveLength(5));
    await until(async () => expect(await hostsOf("pinned")).toHaveLength(1));

    // Doubled jobs, for slots that have run.
    await query(`select watch_queue.add_job('run:web-2', json_build_object('agent', name))
      from unnest(array['pinned', 'everywhere', 'a', 'a']) name`);
    await until(async () => expect(await query("select from watch_queue.jobs")).toEqual([]));
    await until(async () => expect((await hostsOf("homely")).length).toBeGreaterThan(3));

    const { stdout } = await watchd(fleet.dir, "status");

    expect(stdout).toContain("on another host");
    expect(stdout).toMatch(/hub-2 .* scheduler\n.*web-1 .* worker/);
    expect(await Promise.all(processes.map(({ stop }) => stop()))).toEqual([0, 0, 0, 0, 0]);

    expect((await hostsOf("everywhere")).sort()).toEqual(["hub-1", "hub-2", ...WORKERS]);
    expect(await hostsOf("pinned")).toEqual(["web-2"]);
    expect([...new Set(await hostsOf("homely"))]).toEqual([expect.stringMatching(/^hub-/)]);

    for (const name of roaming) {
      expect(await fleet.runsOf(name)).toMatchObject([{ error: null }]);
    }
  });

  test("the run of a worker that dies is interrupted within a minute", SLOW, async () => {
    const { url, query } = await scratchDatabase("postgres");

    const fleet = await createFleet({
      url,
      files: agent("slow", "schedule: 1h\nhost: web-1"),
      model: [{ hang: true }],
    });

    const [victim] = await Promise.all([
      ...WORKERS.map((host) => fleet.start("worker", host)),
      fleet.start("up", "hub"),
    ]);

    await until(() => expect(fleet.model.requests).toHaveLength(1));

    expect(await query(HIDE_RUNNING_PROCESSES)).toHaveLength(1);
    victim?.child.kill("SIGKILL");

    // Read past the runtime, whose own look would recover the run.
    const statuses = () => query("select status from watch.runs");

    expect(await statuses()).toEqual([{ status: "running" }]);
    await until(async () => expect(await statuses()).toEqual([{ status: "interrupted" }]), 60_000);

    const told = () => fleet.messages().filter((text) => text.includes("web-1 is silent"));

    await until(() => expect(told()).toHaveLength(1));
    expect((await watchd(fleet.dir, "findings")).stdout).toContain("The host web-1 is silent");
    expect(await watchd(fleet.dir, "hosts", "retire", "web-2")).toMatchObject({ code: 1 });
    expect(await watchd(fleet.dir, "hosts", "retire", "web-1")).toMatchObject({ code: 0 });
    expect((await watchd(fleet.dir, "hosts")).stdout).not.toContain("web-1");
    expect(told()).toHaveLength(1);
    expect(await statuses()).toHaveLength(1);
  });

  test("three workers spend no more than the shared cap", SLOW, async () => {
    const { url } = await scratchDatabase("postgres");
    const cap = 0.05;

    const fleet = await createFleet({
      url,
      files: Object.assign(
        { "goals/frugal.md": `---\ndaily_budget: ${cap}\n---\nSpend little.\n` },
        ...WORKERS.map((host) =>
          agent(host, `schedule: 1s\nhost: ${host}\nbudget: 0.015\ngoal: frugal`),
        ),
      ),
      model: allClear,
    });

    await Promise.all(WORKERS.map((host) => fleet.start("worker", host)));
    await fleet.start("up", "hub");
    await until(() => expect(fleet.messages().join()).toContain("the goal frugal is spent"));

    const runs = await fleet.owner.runs({ limit: 1000 });
    const billedUsd = fleet.model.requests.length * 0.002;

    expect(new Set(runs.map(({ host }) => host))).toEqual(new Set(WORKERS));
    expect(billedUsd).toBeGreaterThan(cap / 2);
    expect(billedUsd).toBeLessThanOrEqual(cap);
    expect((await fleet.owner.status()).spent_today_usd).toBeCloseTo(billedUsd);
  });

  test(
    "the day's budget is used up, and told once, while a better host is away",
    SLOW,
    async () => {
      const { url } = await scratchDatabase("postgres");
      const hungry = "schedule: 1s\nbudget: 0.015";

      const fleet = await createFleet({
        url,
        settings: { daily_budget: 0.03 },
        files: {
          "goals/top.md": "---\nweight: 100\n---\nMatter most.\n",
          ...agent("away", `${hungry}\nhost: web-2\ngoal: top`),
          ...agent("near", hungry),
          ...agent("far", `${hungry}\nhost: web-1`),
        },
        model: allClear,
      });

      const told = () => fleet.messages().filter((text) => text.includes("budget is spent"));

      await Promise.all([fleet.start("worker", "web-1"), fleet.start("up", "hub")]);
      await until(() => expect(told()).toEqual([expect.stringContaining("$0.0160 of $0.0300")]));

      expect(fleet.model.requests).toHaveLength(8);
    },
  );

  test("a worker runs only what its own files define and allow", SLOW, async () => {
    const { url, query } = await scratchDatabase("postgres");
    const pinned = "schedule: 1h\nhost: web-1";
    const fleet = await createFleet({ url, files: {} });

    const worker = await fleet.start("worker", "web-1", {
      ...probeAgent("broken", `${pinned}\ngaet: true`),
      ...probeAgent("moved", "schedule: 1h\nhost: web-2"),
      ...probeAgent("differs", "schedule: 0 3 * * *\nhost: web-1", "return 'Its own script.'"),
    });

    await fleet.start(
      "up",
      "hub",
      Object.assign(
        {},
        ...["unknown", "broken", "moved", "differs"].map((name) => probeAgent(name, pinned)),
      ),
    );

    await query(`select watch_queue.add_job('run:web-1', '{"command": "touch made"}')`);

    await until(async () =>
      expect((await fleet.owner.findings()).map(({ title }) => title).sort()).toEqual([
        "web-1 refuses to run a job with no agent: it has no file there",
        "web-1 refuses to run broken: its file there does not load",
        "web-1 refuses to run moved: its file there pins it to web-2",
        "web-1 refuses to run unknown: it has no file there",
      ]),
    );

    // Offered again, a refused job waits once, with one attempt, and nobody spins on it.
    await until(async () =>
      expect(
        await query("select payload, max_attempts from watch_queue._private_jobs order by key"),
      ).toEqual(
        ["broken", "moved", "unknown"].map((name) => ({
          payload: { agent: name },
          max_attempts: 1,
        })),
      ),
    );

    expect(existsSync(join(worker.dir, "made"))).toBe(false);
    expect(worker.output().match(/refuses to run unknown/g)).toHaveLength(1);
    expect(await fleet.owner.runs()).toMatchObject([
      { agent: "differs", result: "Its own script." },
    ]);

    writeFiles(worker.dir, probeAgent("unknown", pinned));
    await until(async () => expect(await fleet.runsOf("unknown")).toHaveLength(1));
    await until(async () => expect(await fleet.owner.findings()).toHaveLength(3));
  });

  test("a plan approved elsewhere runs on the worker that proposed it", SLOW, async () => {
    const { url } = await scratchDatabase("postgres");

    const fleet = await createFleet({
      url,
      files: agent("fixer", "schedule: 1h\nhost: web-1\ngate: true"),
      model: [{ lua: "return watch.exec('touch fixed')" }, { text: "One command." }],
    });

    const [worker] = await Promise.all([fleet.start("worker", "web-1"), fleet.start("up", "hub")]);

    await until(async () =>
      expect(await fleet.runsOf("fixer")).toMatchObject([{ status: "pending" }]),
    );
    await fleet.owner.approve((await fleet.runsOf("fixer"))[0]?.id ?? "");
    await until(() => expect(existsSync(join(worker.dir, "fixed"))).toBe(true));

    expect(existsSync(join(fleet.dir, "fixed"))).toBe(false);
  });
});

import { createWatch, type Watch } from "@watch/runtime";
import { startFakeModel } from "@watch/testing/model";
import { runReadmeExample } from "@watch/testing/readme";
import { type Files, scratchDir } from "@watch/testing/scratch";
import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { expect, onTestFinished, test } from "vitest";
import { openQueue } from "../src/index.js";
import { agent, probeAgent, SLOW, until } from "./fleet.js";

const SECOND = 1000;
const RAISE = "watch.finding{ key = 'disk', title = 'Disk is full', severity = 'major' }";

/** Hosts in this process, on one fake clock. */
async function createHosts(files: Files, settings = {}) {
  const { url } = await scratchDatabase("postgres");
  const messages: string[] = [];
  const running = new Map<string, Watch>();
  let time = Date.parse("2027-03-01T09:00:00Z");

  const clock = {
    now: () => time,
    sleep: () => new Promise<void>((resolve) => setTimeout(resolve, 20)),
  };

  const reporter = {
    name: "memo",
    async send({ markdown }: { markdown: string }) {
      messages.push(markdown.replaceAll("\\", ""));
    },
  };

  async function open(host: string, own: Files = {}) {
    const watch = await createWatch({
      dir: scratchDir({ ...files, ...own }),
      env: { PATH: process.env.PATH },
      clock,
      reporters: [reporter],
      settings: { store: url, host, ...settings },
    });

    onTestFinished(() => watch.close({ graceMs: 0 }));

    return watch;
  }

  const owner = await open("laptop");

  async function allHeard() {
    await until(async () => {
      const { hosts } = await owner.status();
      const heard = hosts.filter((host) => Date.parse(host.last_seen_at) === time);

      expect(heard.map(({ name }) => name)).toEqual(expect.arrayContaining([...running.keys()]));
    });
  }

  return {
    owner,
    open,
    told: (words: string) => messages.filter((text) => text.includes(words)),
    keys: async () => (await owner.findings()).map(({ host, key }) => `${host} ${key}`).sort(),
    lastHostOf: async (name: string) => (await owner.runs({ agent: name }))[0]?.host,

    async start(host: string, role?: "worker", own?: Files) {
      const watch = await open(host, own);

      running.set(host, watch);
      await watch.start({ queue: openQueue, role });
      await allHeard();
    },

    async stop(host: string) {
      await running.get(host)?.close();
      running.delete(host);
    },

    async pass(seconds: number, stepSeconds = 20) {
      for (let passed = 0; passed < seconds; passed += stepSeconds) {
        time += stepSeconds * SECOND;
        await allHeard();
      }
    },
  };
}

test("without Postgres, an agent that is pinned elsewhere is a finding", async () => {
  const dir = scratchDir(probeAgent("far", "schedule: 1m\nhost: no-such-host"));
  const watch = await createWatch({ dir, env: {} });

  onTestFinished(() => watch.close());

  expect(await watch.runDue()).toEqual([]);
  expect(await watch.findings()).toMatchObject([{ agent: "fleet", key: "elsewhere:far" }]);
});

describeWithServer("postgres", "hosts", () => {
  test(
    "an agent stays with its scheduler, with a stand-in while that is silent",
    SLOW,
    async () => {
      const fleet = await createHosts(probeAgent("disk", "schedule: 20s", RAISE));

      await fleet.start("first");
      await until(async () => expect(await fleet.lastHostOf("disk")).toBe("first"));
      await fleet.start("second");
      await fleet.pass(80);
      await fleet.stop("first");
      await fleet.pass(60);

      expect(await fleet.keys()).toEqual(["first disk"]);

      await fleet.pass(40);
      await until(async () =>
        expect(await fleet.keys()).toEqual(["all silent:first", "first disk", "second disk"]),
      );

      await fleet.start("first");
      await fleet.pass(60);
      await until(async () => expect(await fleet.keys()).toEqual(["first disk"]));
      await until(async () => expect(await fleet.lastHostOf("disk")).toBe("first"));
      await until(() => expect(fleet.told("Resolved. It began")).toHaveLength(1));

      expect(fleet.told("last heard")).toHaveLength(1);
      expect(fleet.told("While first is silent, disk runs on second")).toHaveLength(1);
    },
  );

  test("a retired host leaves its agents to the stand-in, and no findings", SLOW, async () => {
    const fleet = await createHosts(probeAgent("disk", "schedule: 20s", RAISE));

    await fleet.start("first");
    await until(async () => expect(await fleet.keys()).toEqual(["first disk"]));
    await fleet.start("second");
    await fleet.stop("first");
    await fleet.pass(100);
    await until(async () => expect(await fleet.keys()).toHaveLength(3));

    await expect(fleet.owner.retireHost("frist")).rejects.toThrow('Did you mean "first"');
    await fleet.owner.retireHost("first");
    await fleet.pass(40);

    expect(await fleet.keys()).toEqual(["second disk"]);
    expect((await fleet.owner.status()).hosts).toMatchObject([{ name: "second", state: "live" }]);
  });

  test("a gap that the watcher shared is held against nobody at first", SLOW, async () => {
    const fleet = await createHosts({});

    await fleet.start("hub");
    await fleet.start("web", "worker");
    await fleet.pass(80);
    await fleet.stop("web");
    await fleet.pass(600, 600);
    await fleet.pass(40);

    expect(await fleet.keys()).toEqual([]);

    await fleet.pass(20);
    await until(async () => expect(await fleet.keys()).toEqual(["all silent:web"]));
  });

  test("a missing scheduler, and a host that never appears, are findings", SLOW, async () => {
    const fleet = await createHosts(probeAgent("disk", "schedule: 1h\nhost: db"));

    await fleet.start("web", "worker");
    await fleet.pass(60);
    await until(async () => expect(await fleet.keys()).toEqual(["all no_scheduler"]));

    await fleet.start("hub");
    await fleet.pass(40);
    await until(async () => expect(await fleet.keys()).toEqual(["all unknown_host:db"]));

    await fleet.start("db", "worker");
    await fleet.pass(40);
    await until(async () => expect(await fleet.lastHostOf("disk")).toBe("db"));
    await until(async () => expect(await fleet.keys()).toEqual([]));
  });

  test("back-off follows the failures on the host that runs the agent", SLOW, async () => {
    const fleet = await createHosts(probeAgent("flaky", "schedule: 20s\nhost: web", "error('no')"));
    const failures = () => fleet.owner.runs({ status: "error" });

    await fleet.start("web", "worker");
    await fleet.start("hub");
    await until(async () => expect(await failures()).toHaveLength(1));
    await fleet.pass(20);
    await until(async () => expect(await failures()).toHaveLength(2));

    const { now, agents } = await fleet.owner.status();

    expect(Date.parse(agents[0]?.next_due_at ?? "") - Date.parse(now)).toBe(40 * SECOND);
  });

  test(
    "an agent that roams proposes a plan once, and it runs where it was proposed",
    SLOW,
    async () => {
      const model = await startFakeModel([{ text: "I would open a pull request." }]);

      onTestFinished(() => model.close());

      const fleet = await createHosts(agent("roamer", "host: any\ngate: true"), {
        provider: "openai-compatible",
        model: "scripted",
        base_url: model.url,
      });

      const proposal = await (await fleet.open("web-1")).run("roamer");

      expect(proposal.status).toBe("pending");
      expect((await (await fleet.open("web-2")).run("roamer")).status).toBe("superseded");

      await fleet.owner.approve(proposal.id);
      await fleet.start("web-1", "worker");

      await until(async () =>
        expect(await fleet.owner.runs()).toContainEqual(
          expect.objectContaining({ trigger: "approval", host: "web-1" }),
        ),
      );
    },
  );

  test("a host with the longest of names gets its jobs", SLOW, async () => {
    const name = "h".repeat(253);
    const fleet = await createHosts(probeAgent("disk", `schedule: 1h\nhost: ${name}`));

    await fleet.start(name, "worker");
    await fleet.start("hub");
    await until(async () => expect(await fleet.lastHostOf("disk")).toBe(name));
  });

  test("workers that ask at the same moment share one daily budget", SLOW, async () => {
    const model = await startFakeModel([{ hang: true }]);

    onTestFinished(() => model.close());

    const fleet = await createHosts(
      agent("eager", "schedule: 1d\nhost: all\nbudget: 0.4\ncritical: true"),
      {
        provider: "openai-compatible",
        model: "scripted",
        base_url: model.url,
        prices: { scripted: { input: 1, output: 1 } },
        daily_budget: 1,
      },
    );

    await Promise.all(["a", "b", "c", "d"].map((host) => fleet.start(host, "worker")));
    await fleet.start("hub");
    await until(async () => expect((await fleet.owner.status()).agents[0]?.held).toBeTruthy());

    const runs = await fleet.owner.runs();
    const reservedUsd = runs.reduce((sum, run) => sum + (run.allocation?.reserved_usd ?? 0), 0);

    expect(reservedUsd).toBeGreaterThanOrEqual(0.4);
    expect(reservedUsd).toBeLessThanOrEqual(1 + 1e-9);
  });

  test("a host cannot be named all or any", async () => {
    const fleet = await createHosts({});

    await expect(fleet.open("any")).rejects.toThrow('cannot be named "any"');
  });

  test("the README's example runs", async () => {
    const { url } = await scratchDatabase("postgres");
    const printed = await runReadmeExample(new URL("../", import.meta.url), { DATABASE_URL: url });

    expect(printed).toBe("hello ran on web-1\n");
  });
});

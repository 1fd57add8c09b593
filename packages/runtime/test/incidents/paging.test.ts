import { describe, expect, it } from "vitest";
import {
  agentFile,
  allClear,
  createWorld,
  HOUR,
  inTurn,
  MINUTE,
  monitor,
  STUCK,
  until,
} from "../watch/world.js";
import { createAgents } from "./support.js";

const updatesOf = ({ sent }) => sent.map(({ incident }) => incident?.update);
const healthOf = async ({ watch }) => (await watch.status()).health;

describe("the model", () => {
  it("holds a major incident back for 20 seconds at most, and its explanation follows", async () => {
    let answer: (reply: unknown) => void;
    const answered = new Promise((resolve) => {
      answer = resolve;
    });
    const world = await createAgents(["check"], { prompt: "Explain.", model: () => answered });

    world.see("check", STUCK);

    const runs = world.watch.runDue();

    await until(() => expect(world.model.requests).toHaveLength(1));
    expect(world.sent).toEqual([]);

    world.advance(19_000);
    await until(() => expect(updatesOf(world)).toEqual(["opened"]));
    answer({ text: "The worker has died." });

    expect(await runs).toMatchObject([{ status: "success" }]);
    expect(updatesOf(world)).toEqual(["opened", "explained"]);
    expect(world.sent[1].markdown).toContain("The worker has died.");
  });

  it("explains in the first message if it is in time", async () => {
    const world = await createAgents(["check"], {
      prompt: "Explain.",
      model: inTurn("watch.list_dir()", "The worker has died."),
    });

    world.see("check", STUCK);
    await world.tick(2);

    expect(world.sent).toMatchObject([
      { markdown: expect.stringContaining("The worker has died.") },
    ]);
    expect(await world.watch.incidents()).toMatchObject([{ explanation: "The worker has died." }]);
  });
});

describe("a problem that flaps", () => {
  async function flap(world, fail, mend) {
    for (let cycle = 0; cycle < 5; cycle += 1) {
      fail();
      await world.watch.run("check");
      expect((await healthOf(world)).state).toMatch(/needs_attention|unable_to_check/);
      world.advance(15_000);

      mend();
      await world.watch.run("check");
      expect((await healthOf(world)).state).not.toMatch(/needs_attention|unable_to_check/);
      world.advance(25_000);
    }
  }

  const kinds = [
    ["a finding", (world) => world.see("check", STUCK), (world) => world.see("check")],
    [
      "an alert",
      (world) => world.write({ "probes/check.lua": "error('refused')" }),
      (world) => world.write({ "probes/check.lua": "watch.list_dir()" }),
    ],
  ];

  const isGood = ({ title, markdown }) => `${title}${markdown}`.includes("✅");

  it.each(kinds)(
    "is batched, with a true status throughout and a recovery at last: %s",
    async (_kind, fail, mend) => {
      const world = await createAgents(["check"], { frontmatter: "resolve_after: 0" });

      await flap(
        world,
        () => fail(world),
        () => mend(world),
      );

      expect(world.sent.map(isGood)).toEqual([false, true, false, true, false]);
      expect(world.sent[4].markdown).toContain("its end is told only after 2m without it");

      await world.watch.pause();
      await world.tick(2);
      expect(world.sent.slice(5).map(isGood)).toEqual([true]);
    },
  );

  it.each(kinds)("is told again when it stays: %s", async (_kind, fail, mend) => {
    const world = await createAgents(["check"], { frontmatter: "resolve_after: 0" });

    await flap(
      world,
      () => fail(world),
      () => mend(world),
    );
    fail(world);
    await world.tick(5);

    expect(world.sent.slice(5).map(isGood)).toEqual([false]);
  });
});

describe("a snoozed incident", () => {
  async function snoozed(finding, duration) {
    const world = await createAgents(["check"], { frontmatter: "remind: 1h" });

    world.see("check", finding);
    await world.tick();
    await world.watch.snoozeIncident("1", duration, { by: "sam" });

    return world;
  }

  it("is silent until the snooze ends", async () => {
    const world = await snoozed(STUCK, "3h");

    await world.tick(3, HOUR);
    expect(updatesOf(world)).toEqual(["opened"]);
    await world.tick(2);
    expect(updatesOf(world)).toEqual(["opened", "reminder"]);
  });

  it("still tells its recovery", async () => {
    const world = await snoozed(STUCK, "1d");

    world.see("check");
    await world.tick(2, HOUR);
    expect(updatesOf(world)).toEqual(["opened", "resolved"]);
  });

  it("tells that it has become major, and is then to be acknowledged again", async () => {
    const world = await snoozed("queue|minor|Queue is stuck", "1d");

    expect(await world.watch.ack("1")).toMatchObject({ acked_at: "2027-03-01T09:05:00.000Z" });
    world.see("check", STUCK);
    await world.tick();

    expect(updatesOf(world)).toEqual(["opened", "worsened"]);
    expect(await world.watch.incidents()).toMatchObject([{ acked_at: null, snoozed_until: null }]);
    expect((await world.watch.incident("1")).timeline.map(({ text }) => text)).toContain(
      "Snoozed for 1d by sam",
    );
  });

  it("does not hide the next problem", async () => {
    const world = await snoozed(STUCK, "1d");

    world.see("check", STUCK, "mail|major|No mail has left");
    await world.tick();
    expect(world.titles()[1]).toBe("🔴 Opened: No mail has left");
  });

  it("ends without a recovery when it is muted, and `off` does not reopen what is over", async () => {
    const world = await snoozed(STUCK, "forever");
    const unmute = () => world.watch.snooze({ agent: "check", key: "queue", duration: "off" });

    expect(await world.watch.incidents()).toEqual([]);
    world.see("check");
    await world.tick(2, HOUR);
    expect(await unmute()).toMatchObject([{ state: "resolved" }]);

    await world.watch.snooze({ agent: "check", key: "queue", duration: "forever" });
    expect(await unmute()).toMatchObject([{ state: "resolved" }]);
    await world.tick();
    expect(updatesOf(world)).toEqual(["opened"]);
  });
});

describe("the host's true state", () => {
  it("heads a model's report that all is clear", async () => {
    const world = await createWorld({
      files: monitor({ prompt: "Explain.", state: STUCK }),
      model: inTurn('watch.report("All clear")'),
    });

    await world.watch.run("check");
    await world.watch.run("check");

    expect(world.messages()).toEqual([
      expect.stringMatching(/^🔴 Opened: Queue is stuck.*All clear/s),
      expect.stringMatching(
        /^check: needs attention\s+Needs attention: Queue is stuck\.\s+All clear/,
      ),
    ]);
  });

  it("heads the message of a run whose model was refused", async () => {
    const world = await createWorld({
      files: monitor({ prompt: "Explain." }),
      model: [{ status: 401 }],
    });

    await world.watch.run("check");

    expect(world.messages()).toEqual([expect.stringContaining("401")]);
    expect(world.messages()[0]).not.toMatch(/all clear/i);
    expect((await healthOf(world)).state).toBe("unable_to_check");
  });

  it("heads one agent's good news with another's trouble", async () => {
    const files = { ...monitor({ state: STUCK }), "agents/look.md": agentFile("report: always") };
    const world = await createWorld({ files, model: allClear });

    await world.tick();
    await world.watch.run("look");

    expect(world.messages()[1]).toMatch(/^look: needs attention\s+Needs attention: Queue is stuck/);
  });

  it("is clear only while something looks", async () => {
    const world = await createAgents();
    const texts = [];
    const note = async () => texts.push((await healthOf(world)).text);

    await note();
    await world.tick();
    await note();
    await world.watch.pause();
    await note();
    await world.watch.resume();
    world.advance(30 * MINUTE);
    await note();

    expect(texts).toEqual([
      "Not watching: no run has ended yet",
      "All clear",
      "Not watching: every agent is paused",
      "Not watching: no scheduler runs",
    ]);
  });
});

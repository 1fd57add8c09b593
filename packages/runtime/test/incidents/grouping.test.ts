import { describeWithServer, scratchDatabase } from "@watch/testing/servers";
import { describe, expect, it } from "vitest";
import { DAY, HOUR, inTurn, MINUTE, STUCK } from "../watch/world.js";
import { createAgents } from "./support.js";

const DATABASE = "db|major|Postgres is unreachable";
const FAILING = "web|major|GET /checkout returns 500";

describe("findings that begin together", () => {
  it("are one incident across agents, titled for the cause, with one page and one recovery", async () => {
    const world = await createAgents(["a-web", "b-queue", "c-db"]);

    world.see("a-web", FAILING, "slow|minor|Search is slow");
    world.see("b-queue", STUCK);
    world.see("c-db", DATABASE);
    await world.tick(2);

    world.see("b-queue", STUCK, "mail|major|No mail has left");
    await world.tick();

    const [incident, ...others] = await world.watch.incidents();

    expect(others).toEqual([]);
    expect(incident).toMatchObject({
      title: "Postgres is unreachable",
      severity: "major",
      state: "open",
      started_at: "2027-03-01T09:00:00.000Z",
      ended_at: null,
      suspects: [],
    });
    expect(incident.findings.map(({ key }) => key).sort()).toEqual([
      "db",
      "mail",
      "queue",
      "slow",
      "web",
    ]);

    for (const name of ["c-db", "a-web", "b-queue"]) {
      world.see(name);
      await world.tick();
    }

    expect((await world.watch.status()).health.state).toBe("recovering");
    await world.tick(7);

    expect(world.titles()).toEqual([
      "🔴 Opened: Postgres is unreachable",
      "✅ Recovered after 25m: Postgres is unreachable",
    ]);
    expect(world.sent[1].markdown).toMatch(/It also brought:.*No mail has left/s);
    expect(await world.watch.incidents()).toEqual([]);
    expect(await world.watch.incidents({ all: true })).toMatchObject([
      { id: incident.id, state: "resolved", ended_at: "2027-03-01T09:25:00.000Z" },
    ]);
  });

  it("keep the webhook's fields, and name their incident", async () => {
    const world = await createAgents();

    world.see("check", STUCK);

    const [run] = await world.tick();

    expect(world.sent).toMatchObject([
      {
        urgent: true,
        incident: { id: "1", state: "open", update: "opened", severity: "major" },
        data: {
          run_id: run.id,
          agent: "check",
          host: "local",
          status: "success",
          verdict: "needs_attention",
          changes: [{ change: "opened", key: "queue", title: "Queue is stuck", severity: "major" }],
        },
      },
    ]);
  });

  it("are told again once the likelier cause turns up, and further problems are batched", async () => {
    const world = await createAgents();
    const all = [
      FAILING,
      DATABASE,
      "cache|major|Redis is down",
      "search|major|Elasticsearch is down",
    ];

    for (const count of [1, 2, 3, 4]) {
      world.see("check", ...all.slice(0, count));
      await world.tick();
    }

    expect(world.titles()).toEqual([
      "🔴 Opened: GET /checkout returns 500",
      "🔴 Update: Postgres is unreachable",
    ]);
    await world.tick(6);
    expect(world.sent.slice(2)).toMatchObject([
      { markdown: expect.stringMatching(/New:.*Redis.*Elasticsearch/s) },
    ]);
  });

  it("are not hidden by a resource that is only nearly used up", async () => {
    const world = await createAgents();
    const disk = "disk|minor|The disk is at 91%";

    world.see("check", disk);
    await world.tick();
    world.see("check", disk, "cart|minor|TypeError in the cart");
    await world.tick();

    expect(world.sent.slice(1)).toMatchObject([{ markdown: expect.stringContaining("TypeError") }]);
  });

  it("do not wait for a minor one to recover", async () => {
    const world = await createAgents();
    const minor = "cache|minor|Few cache hits";

    world.see("check", DATABASE, minor);
    await world.tick();
    world.see("check", minor);
    await world.tick(8);

    expect(world.sent).toHaveLength(2);
    expect(world.sent[1].markdown).toMatch(/^Apart from this: minor issues: Few cache hits/);
    expect(await world.watch.incidents()).toMatchObject([
      { title: "Few cache hits", severity: "minor" },
    ]);
  });
});

describe("a finding stands alone", () => {
  it("if only the time links it to a minor matter that was told already", async () => {
    const world = await createAgents();

    for (const title of ["Alpha", "Beta", "Gamma"]) {
      world.see("check", "Alpha|minor|Alpha", `${title}|minor|${title}`);
      await world.tick();
    }

    expect(world.titles()).toEqual(["🟡 Opened: Alpha", "🟡 Opened: Beta", "🟡 Opened: Gamma"]);
  });

  it("if it outlives its cause, whose recovery is then told", async () => {
    const world = await createAgents();

    world.see("check", DATABASE, STUCK);
    await world.tick();
    world.see("check", STUCK);
    await world.tick(11);

    expect(world.titles().slice(1)).toEqual(["✅ Recovered after 5m: Postgres is unreachable"]);
    expect(world.sent[1].markdown).toMatch(/^Apart from this: needs attention: Queue is stuck/);
    expect(await world.watch.incidents()).toMatchObject([{ title: "Queue is stuck" }]);
  });

  it("if it is the model's, which is then woken to close it", async () => {
    const model = inTurn('watch.finding{key="orders", severity="major", title="Orders are lost"}');
    const world = await createAgents(["check"], { prompt: "Explain.", model });

    world.see("check", DATABASE);
    await world.tick();
    world.see("check");
    await world.tick(7);

    expect(world.sent.map(({ incident }) => incident.update)).toEqual(["opened", "resolved"]);
    expect(world.model.requests).toHaveLength(2);
    await world.tick();
    expect(world.model.requests).toHaveLength(4);
  });

  it.each([
    "The certificate ends in 9 days",
    "The disk will be full in 5 hours",
    "A competitor's price fell",
  ])("if it is a slow matter: %s", async (title) => {
    const world = await createAgents();

    world.see("check", DATABASE, `slow|minor|${title}`);
    await world.tick();

    expect((await world.watch.incidents()).map(({ findings }) => findings.length)).toEqual([1, 1]);
  });

  it.each([
    ["has been open for long", [DATABASE], 3 * HOUR],
    ["is on its way out", [], 5 * MINUTE],
  ])("if the other incident %s", async (_name, standing, laterMs) => {
    const world = await createAgents();

    world.see("check", DATABASE);
    await world.tick();
    world.see("check", ...standing);
    await world.tick(1, laterMs);
    world.see("check", ...standing, STUCK);
    await world.tick();

    expect(world.titles()).toEqual([
      "🔴 Opened: Postgres is unreachable",
      "🔴 Opened: Queue is stuck",
    ]);
  });
});

describe("past incidents", () => {
  async function resolvedOnce() {
    const world = await createAgents();

    world.see("check", "cart|major|TypeError in the cart");
    await world.tick();
    world.see("check");
    await world.tick(7);

    return world;
  }

  it("make a returning error a regression", async () => {
    const world = await resolvedOnce();

    world.advance(DAY);
    world.see("check", "cart|major|TypeError in the cart");
    await world.tick();

    expect(world.sent[2].markdown).toContain(
      "A regression: this was resolved at 1 Mar 09:05, as incident 1.",
    );
    expect(await world.watch.incidents({ all: true })).toMatchObject([
      { id: "2", regression_of: "1", findings: [{ state: "open" }] },
      { id: "1", findings: [{ state: "resolved", resolved_at: "2027-03-01T09:35:00.000Z" }] },
    ]);
  });

  it("make no regression of what only came with them", async () => {
    const world = await createAgents();
    const mail = "mail|major|RangeError in the mailer";

    world.see("check", "cart|major|TypeError in the cart", mail);
    await world.tick();
    world.see("check");
    await world.tick(7);
    world.advance(DAY);
    world.see("check", mail);
    await world.tick();

    expect(world.titles().filter((title) => title.includes("pened"))).toEqual([
      "🔴 Opened: TypeError in the cart",
      "🔴 Opened: RangeError in the mailer",
    ]);
  });

  it.each([
    ["1h", 1],
    ["2m", 0],
    ["9:30", 1],
    ["today", 1],
    ["2027-03-01 09:36", 0],
    ["2027-03-01T10:30:00+01:00", 1],
    [Date.parse("2027-03-01T09:36:00Z"), 0],
  ])("are listed since %s", async (since, count) => {
    const world = await resolvedOnce();

    expect(await world.watch.incidents({ all: true, since })).toHaveLength(count);
  });

  it("have a timeline, refuse a bad time or id, and are pruned", async () => {
    const world = await resolvedOnce();
    const { timeline } = await world.watch.incident("#1");

    expect(timeline.map(({ kind }) => kind)).toEqual(["opened", "message", "resolved", "message"]);

    for (const since of ["soon", "2027-02-30", "25:00"]) {
      await expect(world.watch.incidents({ since })).rejects.toMatchObject({ code: "usage" });
    }

    world.advance(400 * DAY);
    await world.tick();
    await expect(world.watch.incident("1")).rejects.toThrow('no incident "1"');
  });

  it("lead the digest", async () => {
    const world = await resolvedOnce();

    world.configure({ reporting: { digest_at: "09:00" } });
    await world.tick(2, DAY);

    const [first, second] = world.sent.slice(2).map(({ markdown }) => markdown);

    expect(first).toMatch(
      /^\*\*All clear\*\*\s+\*\*Incidents since the last digest\*\*\s+- ✅ TypeError in the cart \(incident 1, at 09:00, for 5m\)/,
    );
    expect(second).not.toContain("TypeError");
  });

  it("that were major come before newer minor ones in the digest", async () => {
    const world = await createAgents();

    for (const finding of [
      "db|major|Database exploded",
      "",
      "",
      "tls|minor|Certificate ends",
      "",
    ]) {
      world.see("check", finding);
      await world.tick(2, HOUR);
    }

    world.configure({ reporting: { digest_at: "20:00" } });
    await world.tick(3, HOUR);

    expect(world.sent.at(-1).markdown).toMatch(/last digest.*Database exploded.*Certificate/s);
  });
});

describeWithServer("postgres", "in a fleet", () => {
  it("findings of several hosts are one incident, with one page", async () => {
    const store = (await scratchDatabase("postgres")).url;
    const [db, web] = [
      await createAgents(["check"], { settings: { store, host: "db-1" } }),
      await createAgents(["check"], { settings: { store, host: "web-1" } }),
    ];

    db.see("check", DATABASE);
    web.see("check", FAILING);
    await db.watch.run("check");
    await web.watch.run("check");

    expect([...db.sent, ...web.sent]).toMatchObject([
      { markdown: expect.stringContaining("Seen by check on db-1") },
    ]);
    expect(await web.watch.incidents()).toMatchObject([
      { findings: [{ host: "db-1" }, { host: "web-1" }] },
    ]);
  });
});

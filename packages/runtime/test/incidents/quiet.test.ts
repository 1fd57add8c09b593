import { describe, expect, it } from "vitest";
import { agentFile, HOUR, MINUTE, STUCK } from "../watch/world.js";
import { createAgents, createSite, line, request } from "./support.js";

const CRASH = line("ERROR Worker lost its job");

describe("a quiet window", () => {
  it("pages nobody for what heals inside it, and keeps that on record", async () => {
    const world = await createAgents();

    expect(await world.watch.quiet("12m")).toEqual({ quiet_until: "2027-03-01T09:12:00.000Z" });
    world.see("check", STUCK);
    await world.tick(2);
    expect((await world.watch.status()).health.text).toBe(
      "Needs attention: Queue is stuck. Quiet until 09:12",
    );

    await world.tick();
    world.see("check");
    await world.tick(8);

    expect(world.sent).toEqual([]);
    expect(await world.watch.incidents({ all: true })).toMatchObject([
      { state: "resolved", announced: false },
    ]);
  });

  it("pages at the first look after it for what is still wrong", async () => {
    const world = await createAgents();

    await world.watch.quiet("2h");
    world.see("check", STUCK);
    await world.tick(2, HOUR / 2);
    expect(await world.watch.quiet("off")).toEqual({ quiet_until: null });
    expect(world.sent).toEqual([]);

    await world.tick(2);
    expect(world.titles()).toEqual(["🔴 Opened: Queue is stuck"]);
    expect(await world.watch.incidents({ all: true })).toMatchObject([
      { started_at: "2027-03-01T09:00:00.000Z" },
    ]);
  });

  it("holds back alerts and recoveries until it ends", async () => {
    const world = await createAgents(["check", "blind"], { frontmatter: "resolve_after: 0" });

    world.see("check", STUCK);
    await world.tick();
    await world.watch.quiet("8m");
    world.see("check");
    world.write({ "probes/blind.lua": "error('refused')" });
    await world.tick(2);
    expect(world.sent).toHaveLength(1);

    await world.tick(3);
    expect(world.titles().slice(1).sort()).toEqual([
      "blind: unable to check",
      "✅ Recovered after 5m: Queue is stuck",
    ]);
  });

  it.each([
    ["with times", CRASH],
    ["without times", () => "ERROR Worker lost its job"],
  ])("never pages for errors logged inside it, %s, but for later ones", async (_name, entry) => {
    const site = await createSite();

    await site.tick(1, MINUTE);
    await site.watch.quietDuring(async () => {
      site.advance(2 * MINUTE);
      site.log("app.log", entry);
    });
    site.advance(2 * MINUTE);
    await site.tick(2);
    expect(site.sent).toEqual([]);
    expect(await site.watch.incidents()).toEqual([]);

    site.log("app.log", entry);
    await site.tick();
    expect(site.titles()).toEqual([expect.stringMatching(/^🔴 Opened: .*Worker lost its job/)]);
  });

  it.each([
    ["each group", '"last_run"', "group.key", CRASH],
    ["its own words", '"last_run"', '"errors"', CRASH],
    ["entries with no times", '"last_run"', "group.key", () => "ERROR Worker lost its job"],
    ["the last hour", '"1h"', "group.key", CRASH],
  ])("excuses what a Lua probe reads of it later, by %s", async (_name, since, key, entry) => {
    const site = await createSite({
      "agents/health.md": agentFile("schedule: 5m\nprobe: errors.lua", ""),
      "errors.lua": `for _, group in ipairs(watch.logs("logs/app.log", { since = ${since} }).groups) do
        watch.finding{ key = ${key}, title = "Jobs fail", severity = "major" }
      end`,
    });

    await site.tick(1, MINUTE);
    await site.watch.quiet("2m");
    site.advance(2 * MINUTE);
    site.log("app.log", entry);
    site.advance(2 * MINUTE);
    await site.tick(2);
    expect(site.sent).toEqual([]);

    site.log("app.log", entry);
    await site.tick();
    expect(site.titles()).toEqual(["🔴 Opened: Jobs fail"]);
  });

  it("never pages for what it did to the site's series", async () => {
    const site = await createSite();

    async function serve(...statusByMinute) {
      for (const status of statusByMinute) {
        site.advance(MINUTE);
        site.log("access.log", request("GET /", status), { times: 60, secondsAgo: 1 });
      }

      await site.tick(1, 0);
    }

    await serve(...Array(60).fill(200));
    await site.watch.quiet("12m");
    await serve(500, 500, 500, 500, 500);
    await serve(500, 500, 500, 500, 500);
    await serve(500, 500, 200, 200, 200);

    for (let look = 0; look < 3; look += 1) {
      await serve(200, 200, 200, 200, 200);
    }

    expect((await site.watch.findings({ all: true })).map(({ check }) => check)).toContain(
      "traffic",
    );
    expect(site.titles()).toEqual([]);
  });

  it("pages for an error that goes on past its end", async () => {
    const site = await createSite();

    await site.tick(1, MINUTE);
    await site.watch.quiet("2m");
    site.advance(4 * MINUTE);
    site.log("app.log", CRASH, { times: 150, secondsAgo: 5 });
    await site.tick();

    expect(site.sent).toHaveLength(1);
  });

  it("around a command ends with it, even if it fails, and leaves the owner's own window", async () => {
    const world = await createAgents();
    const quietUntil = async () => (await world.watch.status()).quiet_until;

    await expect(
      world.watch.quietDuring(async () => Promise.reject(new Error(await quietUntil()))),
    ).rejects.toThrow("09:02:00");
    expect(await quietUntil()).toBeNull();

    await world.watch.quiet("1h");
    await world.watch.quietDuring(quietUntil);
    expect(await quietUntil()).toBe("2027-03-01T10:00:00.000Z");
  });

  it.each(["forever", "0", "8d", "30"])("is refused for %s", async (duration) => {
    const world = await createAgents();

    await expect(world.watch.quiet(duration)).rejects.toMatchObject({ code: "usage" });
  });
});

describe("a restart", () => {
  const REFUSED = (at) =>
    `${at.toISOString().slice(0, 19).replace("T", " ").replaceAll("-", "/")} [error] 7#7: *1 connect() failed (111: Connection refused) while connecting to upstream, client: 203.0.113.9, request: "GET / HTTP/1.1", upstream: "http://127.0.0.1:8000/"`;

  function fail(site, times) {
    site.log("error.log", REFUSED, { times });
    site.log("access.log", request("GET /", 502), { times });
  }

  function restart(site) {
    fail(site, 40);
    site.log("app.log", line("[INFO] Starting gunicorn 23.0.0"), { times: 1, secondsAgo: 59 });
    site.log("access.log", request("GET /", 200), { secondsAgo: 30 });
  }

  it("that heals within a look is on the timeline, and pages nobody", async () => {
    const site = await createSite();

    await site.tick();
    restart(site);
    await site.tick(2);

    expect(site.sent).toEqual([]);
    expect(await site.watch.incidents()).toEqual([]);
    expect((await site.watch.incident("1")).timeline).toContainEqual(
      expect.objectContaining({ kind: "restart" }),
    );
  });

  it("pages if the server does not come back", async () => {
    const site = await createSite();

    await site.tick();
    fail(site, 12);
    await site.tick();

    expect(site.titles()).toEqual([
      "🔴 Opened: The application server is down: the proxy cannot reach its upstream 127.0.0.1:8000",
    ]);
  });

  it("pages if it keeps happening", async () => {
    const site = await createSite();

    for (let look = 0; look < 5; look += 1) {
      await site.tick();
      restart(site);
    }

    expect(site.sent).toHaveLength(1);
  });
});

import { describe, expect, it } from "vitest";
import { DAY, HOUR, isEvery, line, MINUTE, request, shop, times, visitors } from "./trends.js";

const job = (at) => isEvery(10 * MINUTE, at) && line(at, "INFO invoices sent with 0 errors");
const orders = (at) => line(at, `INFO order ${at % 9973} confirmed`);
const smtp = (at) => line(at, "ERROR mail server dropped the connection");

describe("regular lines", () => {
  async function running() {
    const site = shop();

    expect((await site.after(HOUR, (at) => [job(at), orders(at)])).titles).toEqual([]);

    return site;
  }

  it("raises a job that is overdue, until that has been so for two days", async () => {
    const site = await running();

    expect((await site.after(15 * MINUTE, orders)).titles).toEqual([]);
    expect((await site.after(5 * MINUTE, orders)).titles).toEqual([
      '"invoices sent with … errors" has stopped since 11:50, usually every 10 min',
    ]);
    expect((await site.after(DAY, orders)).titles).toHaveLength(1);
    expect((await site.after(DAY, orders)).titles).toEqual([]);
  });

  it("raises a steady event that ends, until the first one comes again", async () => {
    const site = await running();

    expect((await site.after(20 * MINUTE, job)).titles).toEqual([
      '"order … confirmed" has stopped since 11:59, usually 1 a minute',
    ]);
    expect((await site.after(MINUTE, orders)).titles).toEqual([]);
  });

  it.each([
    (name) => `(shop) CMD (/srv/cron/${name}.sh)`,
    (name) => `Job ${name} finished in 5 ms`,
  ])("raises one dead job among like ones: %#", async (textOf) => {
    const site = shop();
    const names = ["invoices", "emails", "cleanup", "sitemap", "reports", "thumbnails"];
    const jobs = (running) => (at) =>
      isEvery(10 * MINUTE, at) && running.map((name) => line(at, `INFO ${textOf(name)}`));

    await site.after(HOUR, jobs(names));

    expect((await site.after(30 * MINUTE, jobs(names.slice(1)))).titles).toEqual([
      expect.stringMatching(/invoices.* has stopped/),
    ]);
  });

  it("misses no job in a log whose clock is behind, and says why once it lasts", async () => {
    const site = await running();
    const behind = (at) => [job(at - HOUR), orders(at - HOUR)];

    for (let look = 0; look < 3; look += 1) {
      expect((await site.after(30 * MINUTE, behind)).titles).toEqual([]);
    }

    expect((await site.after(30 * MINUTE, behind)).titles).toEqual([
      expect.stringMatching(/app.log are about .* behind/),
    ]);
  });

  it("raises no error that only keeps pace with a rush of visitors", async () => {
    const site = shop();
    const write = (load) => (at) => times(load, () => [visitors(at), smtp(at)]).flat();

    await site.after(HOUR, write(1));

    expect((await site.after(30 * MINUTE, write(8))).titles.join()).not.toContain("surged");
  });

  it("does not miss a line that a deploy reworded, or those of an import", async () => {
    const site = await running();
    const reworded = (at) => [job(at), line(at, `INFO order ${at % 9973} confirmed by web`)];

    await site.after(HOUR, (at) => [reworded(at), times(9, () => line(at, "INFO imported a row"))]);

    expect((await site.after(HOUR, reworded)).titles).toEqual([]);
  });

  it("raises a new warning that persists, but not a burst or a scanner's", async () => {
    const site = await running();
    const { titles } = await site.after(30 * MINUTE, (at) => [
      job(at),
      orders(at),
      line(at, "WARNING pool is exhausted"),
      line(at, "WARNING Not Found: /wp-login.php"),
      times(isEvery(HOUR, at) ? 50 : 0, () => line(at, "WARNING cache is cold")),
    ]);

    expect(titles).toEqual([
      'New warning "pool is exhausted": 30 × since 12:00, hardly ever before',
    ]);
  });
});

describe("errors", () => {
  const habit = (at) => [orders(at), isEvery(20 * MINUTE, at) && smtp(at)];

  it("tells of a habitual one once, and then only when it surges", async () => {
    const site = shop();

    expect((await site.after(6 * HOUR, habit)).sightings).toMatchObject([
      {
        once: true,
        severity: "minor",
        detail: expect.stringContaining("as a habit, about 3.1 an hour"),
      },
    ]);
    expect((await site.after(HOUR, habit)).titles).toEqual([]);
    expect(
      (await site.after(15 * MINUTE, (at) => [orders(at), times(3, () => smtp(at))])).titles,
    ).toEqual([
      '"mail server dropped the connection" has surged to 3 a minute, usually 2.8 an hour, since 18:00',
    ]);
  });

  it.each([
    ["a new one that keeps coming", 2 * HOUR, (at) => [orders(at), smtp(at)]],
    ["a flood that was there from the start", 0, (at) => times(5, () => smtp(at))],
    [
      "a tiny site that answers nobody",
      0,
      (at) => isEvery(5 * MINUTE, at) && request(at, "GET /", { status: 502 }),
    ],
  ])("does not take %s for a habit within hours", async (_name, healthyMs, write) => {
    const site = shop();

    await site.after(healthyMs, orders);
    await site.after(8 * HOUR, write);

    const { sightings } = await site.after(5 * MINUTE, write);

    expect(sightings.filter(({ key, once }) => key.startsWith("log:") && !once)).toHaveLength(1);
  });

  it("takes failures scattered over the routes for one habit", async () => {
    const site = shop();
    const stray = (route) => (at) => [
      visitors(at),
      isEvery(HOUR, at) && request(at, route, { status: 500 }),
    ];

    expect((await site.after(4 * HOUR, stray("GET /cart"))).sightings).toMatchObject([
      { once: true },
    ]);
    expect((await site.after(HOUR, stray("GET /search"))).titles).toEqual([]);
  });
});

describe("logins", () => {
  const login = (at, status, client = "203.0.113.7") =>
    request(at, "POST /login", { status, client });

  it("raises many failures from one client across looks, and worse when one succeeds", async () => {
    const site = shop();
    const guess = (at) => times(3, () => login(at, 401));

    expect((await site.after(5 * MINUTE, guess)).titles).toEqual([]);
    expect((await site.after(5 * MINUTE, guess)).sightings).toMatchObject([
      {
        key: "logins:203.0.113.7",
        severity: "minor",
        title: "30 failed logins from 203.0.113.7 since 11:00",
      },
    ]);
    expect((await site.after(30 * MINUTE, () => [])).titles).toEqual([]);
    expect((await site.after(MINUTE, (at) => login(at, 302))).sightings).toMatchObject([
      { key: "logins:203.0.113.7", severity: "major" },
    ]);
  });

  it("raises nothing for an office, for many clients' slips, or for last week's guessing", async () => {
    const site = shop();

    site.rotated(10 * MINUTE, (at) => times(9, () => login(at, 401, "203.0.113.9")));

    const { titles } = await site.after(2 * HOUR, (at) => [
      login(at, 401),
      times(3, () => login(at, 302)),
      login(at, 401, `198.51.100.${(at / MINUTE) % 250}`),
    ]);

    expect(titles).toEqual([]);
  });
});

describe("forecasts", () => {
  async function titlesAfter(resource, values) {
    const site = shop();
    const titles = [];

    for (const value of values) {
      site.host[resource] = value;
      titles.push(...(await site.after(5 * MINUTE, orders)).titles);
    }

    return titles;
  }

  it("says when a disk or memory will be full", async () => {
    expect(
      await titlesAfter(
        "disk",
        times(8, (step) => 75 + step),
      ),
    ).toEqual(["The disk at / will be full in about 1.5 h: 82% used, and growing by 12% an hour"]);
    expect(
      await titlesAfter(
        "memory",
        times(8, (step) => 60 + step),
      ),
    ).toHaveLength(1);
  });

  it("raises memory that climbs on past its level before a restart", async () => {
    const titles = await titlesAfter("memory", [60, ...times(19, (step) => 45 + step)]);

    expect(titles).toEqual([expect.stringContaining("63% used")]);
  });

  it("raises a low sawtooth of memory only on its first climb", async () => {
    const tooth = times(20, (step) => 50 + step / 2);

    const first = await titlesAfter("memory", tooth);

    expect(first).not.toEqual([]);
    expect(await titlesAfter("memory", [...tooth, ...tooth])).toEqual(first);
  });

  it("pages on the first day only for a climb that outlasts a backup", async () => {
    const site = shop();
    const severities = [];

    for (const step of times(15, (index) => index)) {
      site.host.disk = 50 + step;
      severities.push((await site.after(5 * MINUTE, orders)).sightings[0]?.severity);
    }

    expect([severities[7], severities[12], severities[14]]).toEqual(["minor", "minor", "major"]);
  });

  it.each([
    ["one jump", "disk", [50, 50, 50, 50, 70, 70, 70, 70, 70]],
    ["slow growth", "disk", times(12, (step) => 50 + step / 10)],
    ["memory that wanders", "memory", [80, 82, 79, 83, 81, 84, 82, 85, 81, 80]],
    ["memory that refills after a restart", "memory", [60, ...times(16, (step) => 45 + step)]],
  ])("says nothing of %s", async (_name, resource, values) => {
    expect(await titlesAfter(resource, values)).toEqual([]);
  });
});

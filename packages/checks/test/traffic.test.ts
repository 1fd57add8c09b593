import { describe, expect, it } from "vitest";
import { DAY, HOUR, MINUTE, request, shop, TUESDAY, times, visitors } from "./trends.js";

const only = (name, options) => (route) => (route === name ? options : {});

async function running() {
  const site = shop();

  expect((await site.after(30 * MINUTE, visitors)).titles).toEqual([]);

  return site;
}

describe("after half an hour of logs", () => {
  it.each([
    [
      "slow:GET /search",
      only("GET /search", { ms: 3100 }),
      "GET /search takes 3 s, usually up to 0.097 s, since 11:30",
    ],
    [
      "slow:site",
      () => ({ ms: 800 }),
      "A typical request takes 0.79 s, usually up to 0.097 s, since 11:30",
    ],
    [
      "failing:site",
      () => ({ status: 502 }),
      "100% of all requests fail, usually none, since 11:30",
    ],
    [
      "failing:GET /cart",
      only("GET /cart", { status: 500 }),
      "100% of requests to GET /cart fail, usually none, since 11:30",
    ],
    [
      "refused:site",
      () => ({ status: 403 }),
      "100% of all requests are refused with 401 or 403, usually none, since 11:30",
    ],
    [
      "throttled:site",
      () => ({ status: 429 }),
      "100% of all requests are throttled with 429, usually none, since 11:30",
    ],
    [
      "gone:GET /cart",
      only("GET /cart", { status: 404 }),
      "100% of requests to GET /cart get 404, usually none, since 11:30",
    ],
    [
      "unused:GET /cart",
      only("GET /cart", null),
      "Traffic to GET /cart has stopped: no requests since 11:30, usually 2 a minute",
    ],
    [
      "traffic:stopped",
      () => null,
      "Traffic has stopped: no requests since 11:30, usually 6 a minute",
    ],
  ])("raises %s once it has lasted, and no longer when it is over", async (key, change, title) => {
    const site = await running();
    const raised = async (minutes, how) => {
      const { sightings } = await site.after(minutes * MINUTE, (at) => visitors(at, how));

      return sightings.filter((one) => !one.key.startsWith("log:"));
    };

    expect(await raised(10, change)).toEqual([]);
    expect(await raised(15, change)).toMatchObject([{ key, title }]);
    expect(await raised(6 * 60, change)).toMatchObject([{ key }]);
    expect(await raised(10)).toEqual([]);
  });

  it("keeps a slow route's finding when the whole site follows", async () => {
    const site = await running();
    const keysAfter = async (change) =>
      (await site.after(25 * MINUTE, (at) => visitors(at, change))).sightings.map(({ key }) => key);

    expect(await keysAfter(only("GET /cart", { ms: 900 }))).toEqual(["slow:GET /cart"]);
    expect(await keysAfter(() => ({ ms: 900 }))).toEqual(["slow:site", "slow:GET /cart"]);
  });

  it("takes no health checks for visitors", async () => {
    const site = shop();
    const checks = (at) => times(6, () => request(at, "GET /healthz"));

    await site.after(HOUR, (at) => [visitors(at), checks(at)]);

    expect((await site.after(25 * MINUTE, checks)).sightings).toMatchObject([
      { key: "traffic:stopped", severity: "major" },
    ]);
  });

  it.each([
    ["faster pages", (at) => visitors(at, () => ({ ms: 5 }))],
    ["pages that are twice as slow", (at) => visitors(at, () => ({ ms: 200 }))],
    ["five times the traffic", (at) => times(5, () => visitors(at))],
    [
      "a scanner",
      (at) => [visitors(at), times(30, (n) => request(at, `GET /x${n}.php`, { status: 404 }))],
    ],
    [
      "a throttled crawler",
      (at) => [visitors(at), times(30, () => request(at, "GET /search", { status: 429 }))],
    ],
    [
      "an export",
      (at) => [visitors(at), times(20, () => request(at, "GET /export", { ms: 9000 }))],
    ],
  ])("raises nothing for %s, nor when that ends", async (_name, write) => {
    const site = await running();

    expect((await site.after(40 * MINUTE, write)).titles).toEqual([]);
    expect((await site.after(40 * MINUTE, visitors)).titles).toEqual([]);
  });

  it("takes a few visits to a quiet site for no crawler, when they are throttled", async () => {
    const site = shop();
    const write = (status) => (at) =>
      at % (10 * MINUTE) === 0 &&
      times(6, (index) => request(at, "GET /", { status: index < 3 ? status : 200 }));

    await site.after(3 * HOUR, write(200));

    expect((await site.after(45 * MINUTE, write(429))).titles).toEqual([
      expect.stringContaining("throttled"),
    ]);
  });

  it.each([1, 2])(
    "leaves a quiet site that throttles a crawler %d times a minute",
    async (count) => {
      const site = shop();
      const write = (refused) => (at) =>
        at % MINUTE === 0 && [
          request(at, "GET /"),
          ...times(refused, () => request(at, "GET /", { status: 429 })),
        ];

      await site.after(3 * HOUR, write(0));

      for (let look = 0; look < 6; look += 1) {
        expect((await site.after(10 * MINUTE, write(count))).titles).toEqual([]);
      }
    },
  );

  it.each([
    ["a few visitors", true],
    ["nobody", false],
  ])("misses no morning on its first weekend, after nights with %s", async (_name, hasNights) => {
    const site = shop(TUESDAY);
    const isOfficeHour = (at) => at % DAY >= 8 * HOUR && at % DAY < 17 * HOUR;

    const office = (at) =>
      isOfficeHour(at)
        ? visitors(at)
        : hasNights && at % (30 * MINUTE) === 0 && request(at, "GET /");

    await site.after(4 * DAY + 8 * HOUR, office);

    expect((await site.after(8 * HOUR, () => [])).titles).toEqual([]);
  });

  it("takes the morning's rise for no crawler, when it is throttled", async () => {
    const site = shop(TUESDAY);
    const write = (isThrottled) => (at) =>
      times(at % DAY >= 8 * HOUR && at % DAY < 18 * HOUR ? 20 : 3, (index) =>
        request(at, "GET /", { status: isThrottled && index % 3 === 0 ? 429 : 200 }),
      );

    await site.after(2 * DAY + 8 * HOUR, write(false));

    expect((await site.after(30 * MINUTE, write(true))).titles).toEqual([
      expect.stringContaining("throttled"),
    ]);
  });

  it("takes neither health checks nor an export for the return of visitors", async () => {
    const site = shop();
    const probe = (at) => times(30, () => request(at, "GET /healthz"));
    const exporting = (at) => [probe(at), times(2, () => request(at, "GET /export"))];

    await site.after(HOUR, (at) => [probe(at), visitors(at)]);

    for (const write of [probe, exporting]) {
      expect((await site.after(20 * MINUTE, write)).titles).toEqual([
        expect.stringContaining("Traffic has stopped: no requests"),
      ]);
    }

    const moved = (at) => times(40, () => request(at, "GET /en/home"));

    expect((await site.after(10 * MINUTE, moved)).titles.join()).not.toContain(
      "Traffic has stopped",
    );
  });

  it("takes a night with no requests for no recovery of a failing route", async () => {
    const site = await running();
    const home = (at) => times(20, () => request(at, "GET /"));

    await site.after(30 * MINUTE, (at) => visitors(at, only("GET /cart", { status: 500 })));

    expect((await site.after(10 * HOUR, home)).titles).toContainEqual(
      expect.stringContaining("to GET /cart fail"),
    );
  });

  it("does not raise a quiet route that is the last to show the site's recovery", async () => {
    const site = shop();
    const write = (ms) => (at) => [
      visitors(at, () => ({ ms })),
      at % (4 * MINUTE) === 0 && request(at, "GET /help", { ms }),
    ];

    await site.after(3 * HOUR, write(100));

    expect((await site.after(HOUR, write(900))).sightings).toMatchObject([{ key: "slow:site" }]);
    expect((await site.after(10 * MINUTE, write(100))).titles).toEqual([]);
  });

  it("does not take a log that is gone for traffic that has stopped", async () => {
    const site = await running();

    site.removeLog();

    const { sightings, gaps } = await site.after(HOUR, () => []);

    expect(sightings.map(({ key }) => key)).toEqual(["log:gap"]);
    expect(gaps).toContainEqual(expect.objectContaining({ subject: "Traffic", hides: ["*"] }));
  });

  it("stays within its limits under a flood of distinct paths", async () => {
    const site = await running();
    const word = (number) => number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
    const flood = (at) =>
      times(100, (n) => request(at, `GET /${word(n + (at % DAY) / 600)}/${word(n)}`));
    const { titles, states } = await site.after(HOUR, (at) => [flood(at), visitors(at)]);

    expect(titles).toEqual([]);
    expect(Object.keys(states.traffic.routes)).toContain("GET /cart");
    expect(Object.keys(states.traffic.routes).length).toBeLessThanOrEqual(20);
    expect(JSON.stringify(states.traffic).length).toBeLessThan(40_000);
  });
});

describe("with days of rotated logs", () => {
  const hourOf = (at) => (at % DAY) / HOUR;
  const backup = (at) => ({ ms: hourOf(at) >= 7 && hourOf(at) < 7.75 ? 900 : 100 });
  const office = (at) => hourOf(at) >= 6 && hourOf(at) < 14 && visitors(at, () => backup(at));

  function learnt() {
    const site = shop(TUESDAY - DAY);

    site.rotated(2 * DAY, office);

    return site;
  }

  it("knows the night and the daily backup, and that the same at noon is a fault", async () => {
    const site = learnt();

    expect((await site.after(5 * HOUR, office)).titles).toEqual([]);
    expect((await site.after(2.75 * HOUR, office)).titles).toEqual([]);
    expect((await site.after(3.25 * HOUR, office)).titles).toEqual([]);

    const { sightings } = await site.after(30 * MINUTE, (at) => visitors(at, () => ({ ms: 900 })));

    expect(sightings).toMatchObject([
      {
        key: "slow:site",
        severity: "major",
        facts: { cause: "slowness", share: 1, series: "latency:p50" },
      },
    ]);
  });

  it("misses the morning's traffic when it does not come", async () => {
    const { sightings } = await learnt().after(8 * HOUR, () => []);

    expect(sightings).toMatchObject([{ key: "traffic:stopped", severity: "major" }]);
  });
});

it("raises nothing when a tiny site's three requests are slow, and then none come", async () => {
  const site = shop();

  await site.after(12 * HOUR, (at) => at % HOUR === 0 && request(at, "GET /"));

  expect((await site.after(3 * MINUTE, (at) => request(at, "GET /", { ms: 5000 }))).titles).toEqual(
    [],
  );
  expect((await site.after(2 * HOUR, () => [])).titles).toEqual([]);
});

it("raises requests that hang with no history, but not a long poll", async () => {
  const hung = { status: 499, ms: 40_000 };
  const polling = await shop().after(4 * MINUTE, (at) => [
    visitors(at),
    times(9, () => request(at, "GET /poll", hung)),
  ]);
  const locked = await shop().after(2 * MINUTE, (at) => visitors(at, () => hung));

  expect(polling.titles).toEqual([]);
  expect(locked.sightings).toMatchObject([
    { key: "traffic:hanging", facts: { count: 12, share: 1 } },
  ]);
});

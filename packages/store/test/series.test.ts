import { expect, it } from "vitest";
import { onBothDatabases, open } from "./databases.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const START = Date.UTC(2027, 2, 1);
const KEY = { agent: "health", host: "web-1", name: "latency" };

const point = (time, value, low = null, high = null) => ({ at: START + time, value, low, high });

function series(points, fields = {}) {
  return {
    ...KEY,
    at: points.at(-1).at,
    details: {},
    baseline: {},
    week: "[1]",
    points,
    ...fields,
  };
}

const allPoints = (store) => store.series.points(KEY, 0, START + 100 * DAY);

onBothDatabases("series", (location) => {
  it("replaces a series, adds its points, and keeps others apart", async () => {
    const store = await open(location());
    const points = [point(0, 0.00125), point(5 * MINUTE, -3e21, 0, 2.5), point(HOUR, 7, -1, 9)];

    await store.series.put([series(points.slice(0, 1)), series([point(0, 1)], { host: "web-2" })]);
    await store.series.put([series(points.slice(1), { baseline: { count: 3 }, week: null })]);

    expect(await store.series.list({ host: "web-1" })).toEqual([
      { ...KEY, at: START + HOUR, details: {}, baseline: { count: 3 }, week: "[1]" },
    ]);
    expect(await allPoints(store)).toEqual(points);
    expect(await store.series.points(KEY, START + MINUTE, START + HOUR - 1)).toEqual([points[1]]);
  });

  it("keeps hourly means, with their range, of what is older than two days", async () => {
    const [later, atOnce] = [await open(location()), await open(location())];
    const old = [point(0, 1), point(MINUTE, 2, 0, 4), point(2 * MINUTE, 6, 2, 8), point(HOUR, 5)];
    const fresh = [point(DAY, 1), point(DAY + MINUTE, 2), point(3 * DAY, 3)];

    await later.series.put([series(old)]);
    await later.series.put([series(fresh)]);
    await later.series.rollUp(START + 3 * DAY);
    await atOnce.series.put([series([...old, ...fresh])]);

    expect(await allPoints(later)).toEqual([point(0, 3, 1, 6), point(HOUR, 5), ...fresh]);
    expect(await allPoints(atOnce)).toEqual(await allPoints(later));
  });

  it("deletes old points, and the series that have ended", async () => {
    const store = await open(location());

    await store.series.put([
      series([point(0, 1), point(9 * DAY, 2)]),
      series([point(0, 1)], { name: "ended" }),
    ]);
    await store.series.deleteBefore(START + 2 * DAY);

    expect(await store.series.list()).toMatchObject([KEY]);
    expect(await allPoints(store)).toEqual([point(9 * DAY, 2)]);
  });
});

import { seededRandom } from "@watch/testing/random";
import { expect, it } from "vitest";
import { createCadence } from "../src/index.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

const every = (period, from, to) =>
  Array.from({ length: Math.ceil((to - from) / period) }, (_, index) => from + index * period);

/** Gives the cadence, and the runs just before which it was late. */
function replay(runs) {
  let cadence = createCadence();
  const late = [];

  for (const at of runs) {
    if (cadence.judge(at - 1)?.late) {
      late.push(at);
    }

    cadence.observe(at);
    cadence = createCadence(JSON.parse(JSON.stringify(cadence)));
  }

  return { cadence, late };
}

it.each([
  [10 * MINUTE, 15 * MINUTE],
  [HOUR, 20 * MINUTE],
  [DAY, 65 * MINUTE],
])("a job with a period of %i ms is late %i ms after it was due", (period, grace) => {
  const { cadence } = replay(every(period, 0, 4 * period));

  expect(cadence.judge(4 * period + grace)).toEqual({
    late: false,
    periodMs: period,
    lastAt: 3 * period,
    dueAt: 4 * period,
  });
  expect(cadence.judge(4 * period + grace + 1).late).toBe(true);
});

it("says nothing of events that come by chance", () => {
  const random = seededRandom(3);
  let at = 0;
  const runs = Array.from({ length: 300 }, () => {
    at -= Math.log(random()) * HOUR;

    return at;
  });

  expect(replay(runs).late).toEqual([]);
});

it("expects the nights and weekends that it has seen, but no other pause", () => {
  const days = every(DAY, 0, 21 * DAY).filter((day) => (day / DAY) % 7 < 5);
  const office = replay(days.flatMap((day) => every(15 * MINUTE, day + 9 * HOUR, day + 17 * HOUR)));
  const nightly = replay(days.slice(0, -2));

  expect(office.late).toEqual([DAY + 9 * HOUR, 7 * DAY + 9 * HOUR]);
  expect(nightly.late).toEqual([7 * DAY]);
  expect(nightly.cadence.judge(17 * DAY + 2 * HOUR).late).toBe(true);
});

it("waits until Monday for a daily job that has never met a weekend", () => {
  const monday = Date.UTC(2027, 2, 15, 6);
  const { cadence } = replay(every(DAY, monday, monday + 5 * DAY));
  const isLate = (days) => cadence.judge(monday + days * DAY + 2 * HOUR).late;

  expect([5, 6, 7].map(isLate)).toEqual([false, false, true]);
});

it("misses a job that runs at two uneven times a day", () => {
  const runs = every(DAY, 0, 8 * DAY).flatMap((day) => [day + 8 * HOUR, day + 17 * HOUR]);
  const { cadence, late } = replay(runs);
  const isLate = (hour) => cadence.judge(8 * DAY + hour * HOUR).late;

  expect(late).toEqual([]);
  expect([7, 10].map(isLate)).toEqual([false, true]);
});

it("waits until Monday for uneven runs that end on a Friday", () => {
  const monday = Date.UTC(2027, 2, 15);
  const days = every(DAY, monday, monday + 5 * DAY);
  const { cadence } = replay(days.flatMap((day) => [9, 13, 17].map((hour) => day + hour * HOUR)));

  expect([5.5, 7.5].map((day) => cadence.judge(monday + day * DAY).late)).toEqual([false, true]);
});

it("follows a new schedule after two runs", () => {
  const { cadence, late } = replay([...every(10 * MINUTE, 0, DAY), ...every(HOUR, DAY, 2 * DAY)]);

  expect(late).toEqual([DAY + HOUR, DAY + 2 * HOUR]);
  expect(cadence.judge(2 * DAY).periodMs).toBe(HOUR);
});

it("does not call late what often skips a turn, until it has really stopped", () => {
  const random = seededRandom(1);
  const runs = every(5 * MINUTE, 0, 7 * DAY).filter(() => random() < 0.9);
  const { cadence, late } = replay(runs);

  expect(late.filter((at) => at > DAY / 2).length).toBeLessThanOrEqual(1);
  expect(cadence.judge(7 * DAY + HOUR)?.late).toBe(true);
});

import { seededRandom } from "@watch/testing/random";
import { runReadmeExample } from "@watch/testing/readme";
import { describe, expect, it } from "vitest";
import { createBaseline } from "../src/index.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const MONDAY = Date.UTC(2027, 2, 1);

/** Feeds `valueAt(time since Monday)` with 10% noise, and gives the judgements. */
function feed(baseline, from, to, valueAt, step = 5 * MINUTE) {
  const random = seededRandom(from / MINUTE + 1);
  const judgements = [];

  for (let time = from; time < to; time += step) {
    const value = valueAt(time) * (0.9 + 0.2 * random());

    judgements.push({ value, ...baseline.observe({ at: MONDAY + time, value }) });
  }

  return judgements;
}

function trained(days, valueAt) {
  const baseline = createBaseline();

  feed(baseline, 0, days * DAY, valueAt);

  return baseline;
}

const copy = (baseline) => createBaseline(JSON.parse(JSON.stringify(baseline)));
const isUnusual = (baseline, time, value) =>
  copy(baseline).observe({ at: MONDAY + time, value }).unusual;
const shareUnusual = (judgements) =>
  judgements.filter(({ unusual }) => unusual).length / judgements.length;

const hourOf = (time) => (time % DAY) / HOUR;
const daily = (time) => (hourOf(time) >= 8 && hourOf(time) < 20 ? 1000 : 100);
const weekly = (time) => (Math.floor(time / DAY) % 7 >= 5 ? 100 : daily(time));

it("prints what the README says", async () => {
  expect(await runReadmeExample(new URL("..", import.meta.url))).toBe(
    "unusual: true, usually 105 to 195\nlate: true\nfull at 2027-03-15T03:20:00.000Z\n",
  );
});

describe("what is usual", () => {
  it("judges against the recent past within half an hour, and holds to that", () => {
    const baseline = createBaseline();

    expect(shareUnusual(feed(baseline, 0, 30 * MINUTE, () => 100))).toBe(0);
    expect(shareUnusual(feed(baseline, 30 * MINUTE, 12 * HOUR, () => 800))).toBe(1);
  });

  it("knows the hour of the day", () => {
    const baseline = trained(3, daily);

    expect(isUnusual(baseline, 3 * DAY + 3 * HOUR, 100)).toBe(false);
    expect(isUnusual(baseline, 3 * DAY + 3 * HOUR, 1000)).toBe(true);
    expect(isUnusual(baseline, 3 * DAY + 14 * HOUR, 1000)).toBe(false);
    expect(isUnusual(baseline, 3 * DAY + 14 * HOUR, 100)).toBe(true);
  });

  it("knows the weekday", () => {
    const baseline = trained(14, weekly);

    expect(isUnusual(baseline, 16 * DAY + 14 * HOUR, 100)).toBe(true);
    expect(isUnusual(baseline, 19 * DAY + 14 * HOUR, 1000)).toBe(true);
    expect(shareUnusual(feed(baseline, 14 * DAY, 21 * DAY, weekly))).toBe(0);
  });

  it("gives a range that holds nearly all ordinary samples", () => {
    const judgements = feed(trained(7, daily), 7 * DAY, 9 * DAY, daily);
    const inside = judgements.filter(({ value, low, high }) => value >= low && value <= high);

    expect(inside.length / judgements.length).toBeGreaterThan(0.99);
    expect(judgements[36]).toMatchObject({ basis: "weekday", expected: expect.closeTo(100, -1) });
    expect(judgements[36].high).toBeLessThan(130);
  });

  it("carries on after a gap, and at another pace of sampling", () => {
    const baseline = trained(7, daily);

    expect(shareUnusual(feed(baseline, 30 * DAY, 32 * DAY, daily, MINUTE))).toBe(0);
    expect(shareUnusual(feed(baseline, 32 * DAY, 40 * DAY, daily, 47 * MINUTE))).toBe(0);
    expect(isUnusual(baseline, 42 * DAY + 3 * HOUR, 1000)).toBe(true);
  });

  it("takes a count of 2 among zeros for chance, but not 30, nor a 0 among ones", () => {
    const zeros = trained(2, () => 0);
    const ones = createBaseline();

    for (let step = 0; step < 50; step += 1) {
      ones.observe({ at: MONDAY + step * MINUTE, value: 1 });
    }

    expect(isUnusual(zeros, 2 * DAY, 2)).toBe(false);
    expect(isUnusual(zeros, 2 * DAY, 30)).toBe(true);
    expect(isUnusual(ones, HOUR, 0)).toBe(true);
  });
});

describe("what is learnt", () => {
  it("does not take a fault for normal within a day, and sees its end at once", () => {
    const baseline = trained(8, () => 100);
    const fault = feed(baseline, 8 * DAY, 9 * DAY + HOUR, () => 800);

    expect(shareUnusual(fault)).toBe(1);
    expect(fault.at(-1).since).toBe(MONDAY + 8 * DAY);
    expect(shareUnusual(feed(baseline, 9 * DAY + HOUR, 9 * DAY + 9 * HOUR, () => 100))).toBe(0);
  });

  it.each([7, 11, 12])("takes a change on day %i for normal after two days", (day) => {
    const baseline = trained(day, () => 100);
    const judgements = feed(baseline, day * DAY, (day + 12) * DAY, () => 300);

    expect(shareUnusual(judgements.slice(2 * 288))).toBeLessThan(0.01);
  });

  it("learns a nightly habit for its hour alone", () => {
    const nightly = (time) => (hourOf(time) >= 3 && hourOf(time) < 3.5 ? 900 : 100);
    const baseline = createBaseline();

    for (let time = 0; time < 3 * DAY; time += 30 * MINUTE) {
      feed(baseline, time, time + 30 * MINUTE, nightly);

      if (nightly(time) > 100) {
        baseline.markFault();
      }
    }

    expect(shareUnusual(feed(baseline, 3 * DAY, 4 * DAY, nightly))).toBe(0);
    expect(isUnusual(baseline, 4 * DAY + 12 * HOUR, 900)).toBe(true);
  });

  it("finds a marked fault unusual each time that it comes", () => {
    const baseline = trained(7, () => 100);

    for (const start of [7 * DAY, 7.25 * DAY, 7.5 * DAY, 7.75 * DAY]) {
      expect(shareUnusual(feed(baseline, start, start + HOUR, () => 800))).toBe(1);
      baseline.markFault();
      expect(shareUnusual(feed(baseline, start + HOUR, start + 6 * HOUR, () => 100))).toBe(0);
    }
  });

  it("only judges a sample from the past", () => {
    const baseline = trained(2, () => 100);
    const before = JSON.stringify(baseline);

    expect(baseline.observe({ at: MONDAY, value: 900 }).unusual).toBe(true);
    expect(JSON.stringify(baseline)).toBe(before);
  });
});

describe("saved state", () => {
  it("judges exactly as the baseline that was never saved, and stays small", () => {
    const random = seededRandom(7);
    const kept = createBaseline();
    let saved = createBaseline();

    for (let at = MONDAY; at < MONDAY + 30 * DAY; at += random() * HOUR) {
      const sample = { at, value: (random() < 0.02 ? 1e9 : -1234.5678) * random() };

      saved = copy(saved);
      expect(saved.observe(sample)).toEqual(kept.observe(sample));
    }

    expect(JSON.stringify(kept).length).toBeLessThan(6000);
  });

  it("refuses what is not a number, and what is not a baseline", () => {
    expect(() => createBaseline().observe({ at: 0, value: Number.NaN })).toThrow(/value must be/);
    expect(() => createBaseline().observe({ value: 1 })).toThrow(/at must be/);
    expect(() => createBaseline({ mean: 3 })).toThrow(/not a saved baseline/);
  });
});

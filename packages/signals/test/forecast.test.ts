import { expect, it } from "vitest";
import { forecastFull } from "../src/index.js";

const HOUR = 3_600_000;
const hourly = (values) => values.map((value, index) => ({ at: index * HOUR, value }));

it("follows steady growth past an outlier, in any order", () => {
  const samples = hourly([50, 52, 54, 56, 58, 60, 62, 90, 66, 68, 70, 72, 74, 76, 78]).reverse();

  expect(forecastFull(samples, 100)).toEqual({ perHour: 2, fullAt: 25 * HOUR });
});

it.each([
  ["too few samples", [1, 2, 3, 4, 5]],
  ["no growth", [5, 5, 5, 5, 5, 5]],
  ["a fall", [9, 8, 7, 6, 5, 4]],
  ["one jump", [50, 50, 50, 50, 80, 80, 80, 80]],
  ["a climb that has ended", [50, 55, 60, 65, 70, 75, 75, 75]],
])("gives nothing for %s", (_name, values) => {
  expect(forecastFull(hourly(values), 100)).toBeUndefined();
});

it("thins a long history, and never forecasts the past", () => {
  const samples = hourly(Array.from({ length: 20_000 }, (_, index) => index));

  expect(forecastFull(samples, 100)).toEqual({ perHour: expect.closeTo(1), fullAt: 19_999 * HOUR });
});

import { expect, it } from "vitest";
import { formatDuration, parseDuration } from "../../src/project/duration.js";

it.each([
  ["30s", 30_000],
  ["1h30m", 5_400_000],
  ["1H 30m", 5_400_000],
  ["1.5 hours", 5_400_000],
  ["5 Min", 300_000],
  ["2w", 1_209_600_000],
  ["250ms", 250],
  ["0", 0],
])("reads %s", (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

it.each(["", "5", "1h30", "-5m", "1M", "1mo", "1,5h", "h", "in 5m", `${"9".repeat(30)}d`])(
  "refuses %j",
  (text) => {
    expect(parseDuration(text)).toBeUndefined();
  },
);

it.each([
  [0, "0s"],
  [250, "250ms"],
  [5_400_000, "1h30m"],
  [3_601_000, "1h"],
  [1_209_600_000, "14d"],
])("writes %d as %s", (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

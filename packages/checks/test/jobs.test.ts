import { expect, it } from "vitest";
import { healthChecks, runChecks } from "../src/index.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** An hourly job whose runs took these minutes, the last of which started `sinceLast` minutes ago. */
async function judge(minutes, sinceLast, { exitCode = 0, runningFor, watchedFor = 600 } = {}) {
  const now = 1000 * HOUR;
  const runs = minutes.map((duration, index) => ({
    startedAt: now - sinceLast * MINUTE - (minutes.length - 1 - index) * HOUR,
    durationMs: duration * MINUTE,
    exitCode: index === minutes.length - 1 ? exitCode : 0,
  }));
  const runningSince = runningFor && now - runningFor * MINUTE;
  const job = { name: "invoices", schedule: "1h", dueAfter: (at) => at + HOUR, runs, runningSince };

  const [look] = await runChecks(
    healthChecks.filter(({ id }) => id === "jobs"),
    {
      capabilities: {},
      settings: { jobs: [job] },
      states: { "jobs:invoices": { watchedSince: now - watchedFor * MINUTE, sampledUntil: 0 } },
      now,
    },
  );

  return look.sightings.map(({ severity, title }) => `${severity} ${title}`).join();
}

const USUAL = [2, 2, 3, 2, 2];

it.each([
  ["on time", [USUAL, 64], /^$/],
  ["new", [[], 0, { watchedFor: 50 }], /^$/],
  ["never seen", [[], 0], /^major .*invoices is late/],
  ["late", [USUAL, 67], /^major .*is late/],
  ["still running as usual", [[20, 20], 70, { runningFor: 10 }], /^$/],
  ["failed", [USUAL, 5, { exitCode: 3 }], /^major .*failed with exit code 3$/],
  ["far longer", [[...USUAL, 20], 30], /^minor .*took 20 min, and usually takes 2 min$/],
  ["far shorter", [[...USUAL, 0.01], 30], /^minor .*took 600 ms/],
  ["as long as it sometimes is", [[20, ...USUAL, 20], 30], /^$/],
  ["too new to compare", [[2, 2, 20], 30], /^$/],
  ["running far too long", [USUAL, 90, { runningFor: 30 }], /^minor .*has been running for 30 min/],
  ["hanging", [USUAL, 180, { runningFor: 120 }], /^major .*is late[^,]*$/],
])("judges a job that is %s", async (_case, given, expected) => {
  expect(await judge(...given)).toMatch(expected);
});

import { expect, it } from "vitest";
import { healthChecks, runChecks } from "../src/index.js";

const NOW = Date.parse("2027-03-01T09:00:00Z");
const MINUTE = 60_000;
const checks = healthChecks.filter(({ id }) => id === "deploys");
const commit = (hash, at = NOW - 90 * MINUTE) => ({
  hash,
  date: new Date(at).toISOString(),
  subject: `Change ${hash}`,
});

/** Looks every five minutes, at one application after the other, and gives each look's events. */
async function eventsOf(...applications) {
  const events = [];
  let state: unknown;

  for (const [turn, { commits, appFolder }] of applications.entries()) {
    const [look] = await runChecks(checks, {
      capabilities: commits ? { git_changes: () => ({ commits }) } : {},
      settings: { appFolder },
      states: { deploys: state },
      now: NOW + turn * 5 * MINUTE,
    });

    state = look.state;
    events.push(look.events);
  }

  return events;
}

it("notes a moved HEAD once, with the commits that it brought", async () => {
  const before = { commits: [commit("a")] };
  const after = { commits: [commit("c", NOW + MINUTE), commit("b"), commit("a")] };

  expect(await eventsOf(before, after, after, before)).toEqual([
    [],
    [
      {
        kind: "deploy",
        title: "Deployed c: Change c (and 1 earlier commit)",
        at: NOW + MINUTE,
        commits: ["c", "b"],
      },
    ],
    [],
    [{ kind: "deploy", title: "Rolled back to a: Change a", at: NOW + 10 * MINUTE }],
  ]);
});

it("notes a moved release link, where there is no repository", async () => {
  const releases = ["/srv/releases/1", "/srv/releases/1", "/srv/releases/2"];

  expect(await eventsOf(...releases.map((appFolder) => ({ appFolder })))).toEqual([
    [],
    [],
    [{ kind: "deploy", title: "Deployed /srv/releases/2" }],
  ]);
});

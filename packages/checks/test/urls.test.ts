import { describe, expect, it } from "vitest";
import { coverageOf, healthChecks, runChecks } from "../src/index.js";

const DAY = 86_400_000;
const UP = { status: 200, latency_ms: 40 };

/** Looks at one address, which gives these answers in turn and then repeats the last. */
async function look(answers, { url = "https://shop.test/health?full=1", states, ...target } = {}) {
  const [only] = await runChecks(
    healthChecks.filter(({ id }) => id === "urls"),
    {
      capabilities: { http_check: () => (answers.length > 1 ? answers.shift() : answers[0]) },
      settings: { urls: [{ url, ...target }] },
      states,
      now: 0,
    },
  );

  return {
    ...only,
    raised: only.sightings.map(({ key, severity }) => `${severity} ${key.split(":").at(-1)}`),
    states: { [only.id]: only.state },
  };
}

it("does not call a wrong page right while the site is down", async () => {
  const wrong = await look([{ ...UP, found: false }], { contains: "ok" });
  const down = await look([{ ...UP, status: 503 }], { contains: "ok" });

  expect(wrong.sightings).toMatchObject([{ key: "url:https://shop.test/health:content" }]);
  expect(down.raised).toEqual(["major down"]);
  expect(coverageOf({ key: wrong.sightings[0].key, check: wrong.id }, [down])).toBe("unseen");
});

it("tells of the try that hung, not only of its retry", async () => {
  const tries = () => [24_000, 2500].map((latency_ms) => ({ ...UP, latency_ms }));
  const once = await look(tries());

  expect(once.raised).toEqual([]);
  expect(once.summary).toContain("after 24 s, then HTTP 200 after 2.5 s");
  expect(once.samples.at(-1).value).toBe(24_000);
  expect((await look(tries(), { states: once.states })).raised).toEqual(["minor slow"]);
  expect((await look(tries(), { slowMs: 1000 })).sightings[0].detail).toContain("24 s");
});

it("takes a refusal at a bare address for an answer, until that address has served a page", async () => {
  const url = "http://api.test:3000";
  const { states } = await look([UP], { url });

  expect((await look([{ ...UP, status: 404 }], { url })).raised).toEqual([]);
  expect((await look([{ ...UP, status: 404 }], { url, states })).raised).toEqual(["major down"]);
  expect((await look([{ ...UP, status: 404 }])).raised).toEqual(["major down"]);
});

describe("a certificate", () => {
  it.each([
    [60, 90, {}, []],
    [10, 90, {}, ["minor certificate"]],
    [2, 90, {}, ["major certificate"]],
    [25, 90, { certificateDays: 30 }, ["minor certificate"]],
    [5.9, 6, {}, []],
    [2.1, 6, {}, []],
    [1, 6, {}, ["minor certificate"]],
    [0.3, 6, {}, ["major certificate"]],
  ])("with %d of %d days left and %j raises %j", async (left, life, target, raised) => {
    const certificate = {
      cert_expires_at: new Date(left * DAY).toISOString(),
      cert_lifetime_days: life,
    };

    expect((await look([{ ...UP, ...certificate }], target)).raised).toEqual(raised);
  });
});

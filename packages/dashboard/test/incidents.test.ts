import { decodeHTML } from "entities";
import { expect, it, vi } from "vitest";
import { createBrokenSite, wordsOf } from "./site.js";

function plotsOf(html: string) {
  return [...html.matchAll(/data-plot="(.*?)"/g)].map(([, json]) => JSON.parse(decodeHTML(json)));
}

it("tells an incident's whole story as text, and keeps it once it is over", async () => {
  const { read, post, look } = await createBrokenSite();
  const page = await read("/incidents/1");

  expect(wordsOf(await read("/"), "open")).toMatch(
    /Major TypeError: no <b>coupon 03:01 open for 4 min/,
  );
  expect(wordsOf(page)).toContain("Likeliest cause Exception cart.js:3 Impact 12 times");
  expect(wordsOf(page, "suspects")).toMatch(
    /Add <i>coupons It changed the failing line.*\+ cart\.coupon\.total/,
  );
  expect(wordsOf(page, "evidence")).toContain("at total (");
  expect(wordsOf(page, "findings")).toContain("12 times first 03:01 last 03:01");
  expect(wordsOf(page, "timeline")).toMatch(/03:00 Deployed \w+: Add <i>coupons 03:01 Began/);
  expect(page).not.toMatch(/<[bi]>|U\+00/);

  const acked = await (await post("/incidents/1/ack", {})).text();
  const snoozed = await (await post("/incidents/1/snooze", { duration: "4h" })).text();
  const woken = await (await post("/incidents/1/snooze", { duration: "off" })).text();

  expect(wordsOf(acked, "timeline")).toContain("Acknowledged by dashboard");
  expect(wordsOf(snoozed)).toContain("snoozed, wakes in 4 h Unsnooze");
  expect(wordsOf(woken)).not.toContain("Unsnooze");
  expect((await post("/incidents/1/ask", { question: "Why?" })).status).toBe(409);

  await look("health", 12 * 60);
  await look("health", 13 * 60);

  const list = await read("/incidents");

  expect(wordsOf(list, "open")).toContain("No incident is open");
  expect(wordsOf(list, "past")).toContain("Resolved TypeError: no <b>coupon 1 Mar 03:01 major");
  expect(wordsOf(await read("/incidents/1"), "findings")).toMatch(/Resolved .*12 times.*resolved/);
  expect(await read("/incidents/1")).not.toContain("/snooze");
});

it("charts a series with its usual range, its gaps and the deploys of the period", async () => {
  const { read, look } = await createBrokenSite();
  const page = await read("/signals");
  const [{ columns, deploys }] = plotsOf(page);
  const [, values, lows, highs] = columns;

  expect(wordsOf(page, "queues-and-jobs")).toMatch(/ 4 usually /);
  expect(values).toEqual([4, 4, 4, 4, 4, 4, 4, 4, null, 4, 4]);
  expect([lows[0], highs[0]]).toEqual([null, null]);
  expect(lows.at(-1) <= 4 && highs.at(-1) >= 4).toBe(true);
  expect(deploys).toEqual([
    { at: Date.parse("2027-03-01T03:00:00Z"), text: expect.stringContaining("coupons") },
  ]);
  expect(plotsOf(await read("/signals?period=1h"))[0].columns[1]).toEqual([4, 4]);

  await look("health", 3 * 60);

  const later = await read("/signals?name=queue:mail:waiting&period=1h");

  expect(wordsOf(later)).toMatch(/ 4 3 h ago .*No samples in this period/);
});

it("asks the model about the incident, and shows each asker their own answer", async () => {
  const { post, read } = await createBrokenSite(({ messages }) => {
    const prompt = JSON.stringify(messages);

    return {
      text: `${/Question \w/.exec(prompt)}: ${prompt.includes("cart.js:3") ? "roll back" : "no idea"}.`,
    };
  });

  const answers = await Promise.all(
    ["A", "B"].map((name) => post("/incidents/1/ask", { question: `Question ${name}` })),
  );

  await vi.waitFor(async () => {
    const pages = await Promise.all(
      answers.map(({ url }) => read(url.replace(/.*(?=\/incidents)/, ""))),
    );

    expect(pages.map((page) => /Question \w: [\w ]+/.exec(wordsOf(page, "ask"))?.[0])).toEqual([
      "Question A: roll back",
      "Question B: roll back",
    ]);
  }, 20_000);
});

import { createHash } from "node:crypto";
import { startFakeModel } from "@watch/testing/model";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { describe, expect, test } from "vitest";
import { boundTextTokens } from "../src/ai-sdk/token-bound.js";
import { findPrice } from "../src/price.js";
import { fakeModel, thinkWith } from "./assignment.js";

const prices = { small: { input: 4, output: 15 } };
const PROSE =
  "Read the logs with `watch.logs(glob)`, and report each new problem that a person should know of. ";

describe("a budget of $0.10, where each call's input costs $0.04", () => {
  test.each([
    ["far more tokens than its text suggests", "You watch a shop."],
    ["as many tokens as its text has", PROSE.repeat(Math.floor(10_000 / countTokens(PROSE)))],
  ])("pays for two calls when the provider counts %s", async (_, system) => {
    const model = await fakeModel([{ lua: "again()", usage: { input: 10_000, output: 0 } }]);
    const run = await thinkWith({ models: [model.choice], system, prices, budgetUsd: 0.1 });

    expect(model.requests).toHaveLength(2);
    expect(run).toMatchObject({ ending: "out_of_budget", spentUsd: 0.08 });
    expect(run.error).toContain("$0.0200 is left");
  });

  test("holds for a fallback, which is told what the first model counted", async () => {
    const reply = { lua: "again()", usage: { input: 10_000, output: 0 } };
    const first = await fakeModel([reply, { status: 401 }], "first");
    const second = await fakeModel([reply], "dear");

    const run = await thinkWith({
      models: [first.choice, second.choice],
      prices: { first: prices.small, dear: { input: 8, output: 15 } },
      budgetUsd: 0.1,
    });

    expect(run).toMatchObject({ ending: "out_of_budget", spentUsd: 0.04 });
    expect(second.requests).toEqual([]);
  });
});

test("no budget is overspent by a model that writes all that it may", async () => {
  const model = await fakeModel(({ body, maxOutputTokens, index }) => ({
    ...(index % 5 === 4 ? { drop: true } : { lua: "again()" }),
    usage: { input: countTokens(JSON.stringify(body)), output: maxOutputTokens },
  }));

  const rate = fc.double({ min: 0.01, max: 30, noNaN: true });
  const cases = fc.record({ cents: fc.nat(50), input: rate, output: rate, result: fc.json() });

  await fc.assert(
    fc.asyncProperty(cases, async ({ cents, input, output, result }) => {
      const run = await thinkWith({
        models: [model.choice],
        prices: { small: { input, output } },
        budgetUsd: cents / 100,
        maxTurns: 6,
        runLua: async () => result.repeat(20),
      });

      expect(run.spentUsd).toBeLessThanOrEqual(cents / 100);
      expect(run.calls.filter((call) => call.cost > call.bound)).toEqual([]);
    }),
    { seed: 6, numRuns: 30 },
  );
});

describe("what is booked", () => {
  test.each([
    ["a refusal", { status: 503 }, false],
    ["a dropped connection", { drop: true }, true],
    ["a gateway's timeout", { status: 504 }, true],
    ["an answer without usage", { lua: "a()", usage: null }, true],
  ])("for %s", async (_, reply, staysAtBound) => {
    const model = await fakeModel([reply, { text: "Done." }]);
    const { calls } = await thinkWith({ models: [model.choice], prices });

    expect(calls[0].bound).toBeGreaterThan(0);
    expect(calls.map((call) => call.cost)).toEqual([staysAtBound ? calls[0].bound : 0, 700_000]);
  });

  test("for a server that is not running", async () => {
    const stopped = await startFakeModel([]);
    await stopped.close();

    const choice = { provider: "openai-compatible" as const, model: "small", baseUrl: stopped.url };
    const run = await thinkWith({ models: [choice], prices });

    expect(run).toMatchObject({ ending: "unavailable", spentUsd: 0 });
    expect(run.error).toContain(`could not be reached at ${new URL(stopped.url).origin}`);
  });

  test("for a request in flight at an abort", async () => {
    const abort = new AbortController();
    const model = await fakeModel(() => {
      abort.abort();
      return { hang: true };
    });

    const run = await thinkWith({ models: [model.choice], prices, signal: abort.signal });

    expect(run.ending).toBe("aborted");
    expect(run.calls).toMatchObject([{ cost: run.calls[0].bound }]);
  });

  test("when lost requests use up the budget, the outage is named and a free model goes on", async () => {
    const down = await fakeModel([{ drop: true }]);
    const local = await fakeModel([{ text: "Fine." }]);

    const run = await thinkWith({
      models: [down.choice, { provider: "ollama", model: "qwen3", baseUrl: local.url }],
      prices,
      budgetUsd: 0.05,
    });

    expect(down.requests).toHaveLength(1);
    expect(run).toMatchObject({ ending: "finished", model: "qwen3" });
    expect(run.events.find(({ text }) => text.includes("Falling back")).text).toMatch(
      /no usable answer.*Out of budget/,
    );
  });
});

describe("a model with no known price", () => {
  test("is refused under a budget, with the setting to add", async () => {
    const model = await fakeModel([{ text: "." }]);
    const run = await thinkWith({ models: [model.choice], budgetUsd: 1 });

    expect(run).toMatchObject({ ending: "failed", calls: [] });
    expect(run.error).toContain('prices: { "small": { input:');
    expect(model.requests).toEqual([]);
  });

  test("otherwise costs an unknown amount, not nothing", async () => {
    const model = await fakeModel([{ text: "." }]);
    const { calls } = await thinkWith({ models: [model.choice] });

    expect(calls).toMatchObject([{ bound: null, cost: null, usage: { inputTokens: 100 } }]);
  });
});

describe("findPrice", () => {
  const sonnet = { provider: "anthropic", model: "claude-sonnet-4-5" };

  test("prefers the owner's price to the published one", async () => {
    expect(await findPrice(sonnet, {})).toMatchObject({ input: 3, output: 15, cacheRead: 0.3 });
    expect(await findPrice(sonnet, { [sonnet.model]: prices.small })).toEqual(prices.small);
  });

  test("takes the tier of a long input", async () => {
    expect(await findPrice(sonnet, {}, 300_000)).toMatchObject({ input: 6, output: 22.5 });
  });

  test.each([
    [{ provider: "openrouter", model: "deepseek/deepseek-chat" }, true],
    [{ provider: "google", model: "gemini-2.5-pro" }, true],
    [{ provider: "openai-compatible", model: "gpt-4o-mini", baseUrl: "http://127.0.0.1/v1" }, true],
    [{ provider: "openai-compatible", model: "my-model", baseUrl: "http://127.0.0.1/v1" }, false],
    [{ provider: "openai", model: "constructor" }, false],
    [{ provider: "nobody", model: "gpt-4o" }, false],
  ])("knows %j: %s", async (choice, known) => {
    expect((await findPrice(choice, {}))?.input).toEqual(known ? expect.any(Number) : undefined);
  });
});

describe("the ceiling on tokens is above a real tokenizer's count", () => {
  const hashes = (encoding) =>
    Array.from({ length: 50 }, (_, n) => createHash("sha256").update(`${n}`).digest(encoding));

  test.each([
    ["prose", PROSE],
    ["Finnish", "Tietokantayhteys epäonnistui, koska palvelin hylkäsi salasanan uudelleen."],
    ["Amharic and emoji", "የውሂብ ጎታ ግንኙነት አልተሳካም 🧑🏽‍🚒🔥"],
    ["a log", '10.0.3.7 - - [25/Dec/2026:19:21:30 +0000] "GET /a?id=9f3c HTTP/1.1" 502 157'],
    ["hex", hashes("hex").join(" ")],
    ["base64", hashes("base64").join("\n")],
  ])("for %s", (_, text) => {
    expect(boundTextTokens(text)).toBeGreaterThanOrEqual(countTokens(text));
  });
});

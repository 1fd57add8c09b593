import { json } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { startFakeAnthropic } from "@watch/testing/anthropic";
import { serveOnLoopback } from "@watch/testing/loopback";
import { MockLanguageModelV3 } from "ai/test";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { fakeModel, SECRET, thinkWith } from "./assignment.js";

const apiKey = "key-of-the-owner";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});

/** Sends every request to a mock on loopback, and records where it was meant to go. */
async function interceptRequests() {
  const mock = new LLMock({ port: 0, host: "127.0.0.1" });
  const toolCalls = [{ name: "run_lua", arguments: '{"code":"look()"}' }];
  const usage = { input_tokens: 1000, output_tokens: 100 };

  mock.on({ hasToolResult: true }, { content: "All well.", usage });
  mock.on({ hasToolResult: false }, { toolCalls, usage });
  await mock.start();
  onTestFinished(() => mock.stop());

  const sent = [];
  const realFetch = fetch;

  vi.stubGlobal("fetch", (url, init) => {
    sent.push({
      url: `${url}`,
      headers: JSON.stringify(init.headers),
      body: JSON.parse(init.body),
    });

    return realFetch(mock.url + new URL(url).pathname, init);
  });

  return sent;
}

describe("each provider, in its own protocol", () => {
  test.each([
    ["openrouter", "deepseek/deepseek-chat", "https://openrouter.ai/api/v1/chat/completions"],
    ["anthropic", "claude-haiku-4-5", "https://api.anthropic.com/v1/messages"],
    ["openai", "gpt-4o-mini", "https://api.openai.com/v1/responses"],
    ["google", "gemini-3.8-flash", "https://generativelanguage.googleapis.com/v1beta/models/"],
  ])("%s runs a script under a budget, whatever process.env says", async (provider, model, url) => {
    for (const name of ["OPENROUTER", "ANTHROPIC", "OPENAI", "GOOGLE_GENERATIVE_AI"]) {
      vi.stubEnv(`${name}_API_KEY`, "a-stranger's");
      vi.stubEnv(`${name}_BASE_URL`, "http://elsewhere.test");
    }

    const sent = await interceptRequests();
    const run = await thinkWith({ models: [{ provider, model, apiKey }], budgetUsd: 0.5 });

    expect(run).toMatchObject({ ending: "finished", text: "All well.", scripts: ["look()"] });
    expect(run.calls[1].usage).toMatchObject({ inputTokens: 1000, outputTokens: 100 });
    expect(run.spentUsd).toBeGreaterThan(0);
    expect(sent[1].url).toContain(url);
    expect(sent[1].headers).toContain(apiKey);
    expect(JSON.stringify(sent[1].body)).toMatch(/ran look\(\)/);
    expect(JSON.stringify(sent[1].body)).toMatch(/"max_?(output_?)?tokens":8192/i);
  });

  test("ollama has its usual address, and gets a key that is given", async () => {
    const sent = await interceptRequests();
    const run = await thinkWith({ models: [{ provider: "ollama", model: "qwen3", apiKey }] });

    expect(run).toMatchObject({ ending: "finished", text: "All well.", scripts: ["look()"] });
    expect(sent[1].url).toBe("http://127.0.0.1:11434/api/chat");
    expect(sent[1].headers).toContain(apiKey);
  });

  test("a missing key is named, and not looked for in process.env", async () => {
    vi.stubEnv("ANTHROPIC_API_KEY", "a-stranger's");

    const sent = await interceptRequests();
    const run = await thinkWith({ models: [{ provider: "anthropic", model: "claude-haiku-4-5" }] });

    expect(run.error).toContain("Set ANTHROPIC_API_KEY");
    expect(sent).toEqual([]);
  });

  test("OpenAI stores nothing, and a reasoning model gets no temperature", async () => {
    const sent = await interceptRequests();

    await thinkWith({ models: [{ provider: "openai", model: "gpt-5", apiKey }] });

    expect(sent[1].body.store).toBe(false);
    expect(sent[1].body).not.toHaveProperty("temperature");
  });

  test("an OpenAI gateway is spoken to in chat completions", async () => {
    const gateway = await fakeModel([{ text: "Fine." }]);
    const choice = { provider: "openai", model: "gpt-4o", baseUrl: gateway.url, apiKey };

    expect((await thinkWith({ models: [choice] })).text).toBe("Fine.");
  });
});

describe("Anthropic", () => {
  async function anthropic(script) {
    const api = await startFakeAnthropic(script);
    onTestFinished(api.close);

    const choice = { provider: "anthropic", model: "claude-haiku-4-5", baseUrl: api.url, apiKey };

    return { requests: api.requests, choice };
  }

  test("caches the system prompt and the latest turn, and is paid for each kind of token", async () => {
    const usage = { input: 100, output: 10, cacheRead: 10_000, cacheWrite: 1000 };
    const { choice, requests } = await anthropic([{ lua: "a()", usage }]);
    const { calls } = await thinkWith({ models: [choice], maxTurns: 8 });

    const { system, messages } = requests[6].body;
    const mark = { cache_control: { type: "ephemeral" } };

    expect(system).toMatchObject([mark]);
    expect(messages.at(-1).content).toMatchObject([mark]);
    expect(requests[7].body).toMatchObject({ tool_choice: { type: "none" } });
    expect(calls[7]).toMatchObject({
      cost: 100 * 1000 + 10 * 5000 + 10_000 * 100 + 1000 * 1250,
      usage: { inputTokens: 11_100, cacheReadTokens: 10_000, cacheWriteTokens: 1000 },
    });
  });

  test("gets its signed reasoning back, unless that holds a secret", async () => {
    const { choice, requests } = await anthropic([
      { thinking: "First the logs.", lua: "a()" },
      { thinking: `So it is ${SECRET}.`, lua: "b()" },
      { text: "." },
    ]);

    await thinkWith({ models: [choice] });

    expect(JSON.stringify(requests[2].body)).toMatch(/"First the logs.","signature":"\w+"/);
    expect(JSON.stringify(requests[2].body)).not.toContain("So it is");
  });

  test("resumes under another system prompt, to which its signed reasoning is not bound", async () => {
    const { choice, requests } = await anthropic([
      { thinking: "First the logs.", lua: "a()" },
      { thinking: "So.", text: "I would restart it." },
      { thinking: "Now.", lua: "restart()" },
      { text: "Restarted." },
    ]);

    const plan = await thinkWith({ models: [choice], system: "Today is Monday." });
    const resume = JSON.parse(JSON.stringify(plan.conversation));
    const act = await thinkWith({ models: [choice], system: "Today is Tuesday.", resume });

    expect(act).toMatchObject({ ending: "finished", scripts: ["restart()"] });
    expect(requests).toHaveLength(4);
    expect(JSON.stringify(requests[3].body)).toMatch(/ran a\(\).*I would restart it.*"Now\."/);
  });

  test("accepts the conversation of a careless model that it stands in for", async () => {
    const call = { type: "tool-call", toolCallId: "run_lua:0", toolName: "run_lua", input: "{" };
    const content = [{ type: "reasoning", text: "Hm." }, { type: "text", text: "\n" }, call, call];
    const careless = injected([{ content }, { content }, { finish: "content-filter" }]);

    const { choice } = await anthropic([{ text: "Done." }]);

    expect(await thinkWith({ models: [careless, choice] })).toMatchObject({
      ending: "finished",
      turns: 3,
    });
  });
});

describe("OpenRouter", () => {
  const prices = { "anthropic/some": { input: 1, output: 0, cacheWrite: 1 } };
  const usage = { prompt_tokens: 10_000, completion_tokens: 10, total_tokens: 10_010 };

  const calling = (bill) => ({
    usage: { ...usage, ...bill },
    choices: [
      {
        finish_reason: "tool_calls",
        message: {
          role: "assistant",
          tool_calls: [
            { id: "1", type: "function", function: { name: "run_lua", arguments: '{"code":"a"}' } },
          ],
        },
      },
    ],
  });

  async function openRouter(...bodies) {
    const requests = [];

    const server = await serveOnLoopback(async (request, response) => {
      requests.push(await json(request));
      response.end(JSON.stringify(bodies[Math.min(requests.length, bodies.length) - 1]));
    });
    onTestFinished(server.close);

    const choice = { provider: "openrouter", model: "anthropic/some", baseUrl: server.url, apiKey };

    return { requests, models: [choice] };
  }

  const cost_details = { upstream_inference_cost: 0.02 };

  test.each([
    [{ cost: 0.003 }, 0.003],
    [{ cost: 0 }, 0],
    [{}, 0.01],
    [{ cost: 0.001, cost_details, is_byok: true }, 0.021],
    [{ cost: 0.02, cost_details, is_byok: false }, 0.02],
  ])("a bill of %j books $%d", async (bill, spentUsd) => {
    const { models, requests } = await openRouter(calling(bill));

    expect(await thinkWith({ models, prices, maxTurns: 1 })).toMatchObject({ spentUsd });
    expect(JSON.stringify(requests)).toContain("cache_control");
  });

  test("reasoning that the total leaves out is still counted", async () => {
    const { models } = await openRouter(
      calling({ completion_tokens_details: { reasoning_tokens: 500 } }),
    );
    const { calls } = await thinkWith({ models, maxTurns: 1 });

    expect(calls[0].usage).toMatchObject({ outputTokens: 510, reasoningTokens: 500 });
  });

  test.each([
    ["above the known price", { prices, budgetUsd: 0.1 }, 0.04, 0.08],
    ["with no known price", {}, 0.4, 0.8],
  ])("a bill %s bounds the next call", async (_, options, cost, spentUsd) => {
    const { models } = await openRouter(calling({ cost }));

    expect(await thinkWith({ models, ...options })).toMatchObject({
      ending: "out_of_budget",
      spentUsd,
    });
  });

  test.each([
    [{ error: { code: 402, message: "No credits" } }, "failed", 1],
    [{ error: { code: 502, message: "Provider down" } }, "unavailable", 4],
    [
      { usage, choices: [{ finish_reason: "error", message: { role: "assistant" } }] },
      "unavailable",
      4,
    ],
    ["<html>", "unavailable", 4],
  ])("a 200 that holds %j is a failure", async (body, ending, tries) => {
    const { models, requests } = await openRouter(body);

    expect((await thinkWith({ models, prices })).ending).toBe(ending);
    expect(requests).toHaveLength(tries);
  });
});

function injected(answers) {
  const results = answers.map(({ content = [], finish = "stop" }) => ({
    content,
    finishReason: { unified: finish, raw: undefined },
    usage: { inputTokens: { total: 100 }, outputTokens: { total: 10 } },
    warnings: [],
  }));

  return new MockLanguageModelV3({ modelId: "own", doGenerate: async () => results.shift() });
}

describe("an embedder's model", () => {
  const prices = { own: { input: 1, output: 10 } };
  const cut = { content: [{ type: "text", text: "The disk is" }], finish: "length" };

  test("is asked again when its answer meets the output limit", async () => {
    const model = injected([cut, { content: [{ type: "text", text: "Full." }] }]);
    const run = await thinkWith({ models: [model], prices });

    expect(run).toMatchObject({
      ending: "finished",
      text: "Full.",
      model: "own",
      spentUsd: 0.0004,
    });
  });

  test("is given up on when thought fills the output limit again and again", async () => {
    const model = injected(Array(9).fill({ content: [], finish: "length" }));

    expect(await thinkWith({ models: [model], prices })).toMatchObject({ ending: "failed" });
    expect(model.doGenerateCalls).toHaveLength(3);
  });

  test("is out of budget when the limit was lowered to fit", async () => {
    const model = injected([cut]);
    const run = await thinkWith({ models: [model], prices, budgetUsd: 0.01 });

    expect(run).toMatchObject({ ending: "out_of_budget", text: "The disk is" });
    expect(model.doGenerateCalls[0].maxOutputTokens).toBeLessThan(1000);
  });

  test("cannot hold up an abort", async () => {
    const abort = new AbortController();
    const model = new MockLanguageModelV3({ doGenerate: () => new Promise(() => abort.abort()) });

    expect((await thinkWith({ models: [model], signal: abort.signal })).ending).toBe("aborted");
  });
});

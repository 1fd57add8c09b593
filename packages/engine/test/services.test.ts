import { json } from "node:stream/consumers";
import { serveOnLoopback } from "@watch/testing/loopback";
import { countTokens } from "gpt-tokenizer/encoding/cl100k_base";
import { describe, expect, onTestFinished, test } from "vitest";
import { findPrice, PROVIDERS } from "../src/index.js";
import { fakeModel, thinkWith } from "./assignment.js";

const apiKey = "key-of-the-owner";

/** `answer` gives a status and a JSON body. */
async function serve(answer) {
  const requests = [];

  const server = await serveOnLoopback(async (request, response) => {
    const body = await json(request);
    const [status, reply] = answer(request.url, body, requests.length);

    requests.push({ path: request.url, body });
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  onTestFinished(server.close);

  return { url: server.url, requests };
}

const completion = (message) => ({
  choices: [{ index: 0, finish_reason: "stop", message: { role: "assistant", ...message } }],
  usage: { prompt_tokens: 100, completion_tokens: 10 },
});

describe("models", () => {
  const named = Object.entries(PROVIDERS)
    .filter(([provider]) => provider !== "claude-code")
    .flatMap(([provider, { suggestedModel, aliases = {} }]) =>
      [suggestedModel ?? [], Object.values(aliases)].flat().map((model) => ({ provider, model })),
    );

  test.each(named)("$model, which Watch names for $provider, has a price", async (choice) => {
    expect((await findPrice(choice, {}))?.output).toBeGreaterThan(0);
  });

  test.each([":nitro", ":floor", ":exacto:nitro"])("%s keeps the price", async (suffix) => {
    const own = { "own/model": { input: 1, output: 2 } };
    const priceOf = (model) => findPrice({ provider: "openrouter", model }, own);

    expect(await priceOf(`openai/gpt-6-sol${suffix}`)).toMatchObject({ input: 2, output: 10 });
    expect(await priceOf(`own/model${suffix}`)).toEqual(own["own/model"]);
    expect(await priceOf(`new/model:free${suffix}`)).toEqual({ input: 0, output: 0 });
  });

  test.each([
    ["anthropic", 404, "model: old", "claude-haiku-5-5"],
    ["openrouter", 400, "old is not a valid model ID", "anthropic/claude-haiku-5.5"],
    ["openai", 404, "The model `old` does not exist", "gpt-6-luna"],
  ])("one that %s no longer has names the setting", async (provider, code, message, current) => {
    const error = { type: "not_found_error", message };
    const { url } = await serve(() => [code, { type: "error", error }]);
    const run = await thinkWith({ models: [{ provider, model: "old", baseUrl: url, apiKey }] });

    expect(run.ending).toBe("failed");
    expect(run.error).toMatch(/Check model .*retired/);
    expect(run.error).toContain(current);
  });
});

describe("Ollama", () => {
  /** Like the real one, it has 4,096 tokens unless told, and drops what does not fit unless told. */
  async function ollama(trainedContext = 131_072) {
    const { url, requests } = await serve((path, body) => {
      const context = Math.min(body.options?.num_ctx ?? 4096, trainedContext);
      const fits = countTokens(JSON.stringify(body.messages)) <= context;
      const hasResult = body.messages.some(({ role }) => role === "tool");

      if (path !== "/api/chat") {
        return [404, "404 page not found"];
      }

      if (body.model !== "qwen3") {
        return [404, { error: `model '${body.model}' not found` }];
      }

      if (!fits && body.truncate === false) {
        return [400, { error: "the input length exceeds the context length" }];
      }

      const tool_calls = [{ function: { name: "run_lua", arguments: { code: "look()" } } }];
      const message = hasResult
        ? { content: fits ? "Done." : "What task?" }
        : { content: "", tool_calls };

      return [
        200,
        {
          model: "qwen3",
          created_at: "",
          done: true,
          prompt_eval_count: 1000,
          eval_count: 100,
          message: { role: "assistant", ...message },
        },
      ];
    });

    return { requests, choice: { provider: "ollama", model: "qwen3", baseUrl: url } };
  }

  const runLua = async () => "ERROR 17: the order could not be saved\n".repeat(2000);

  test.each(["", "/", "/v1", "/v1/"])("at HOST%s holds the whole conversation", async (path) => {
    const { choice, requests } = await ollama();
    const models = [{ ...choice, baseUrl: choice.baseUrl + path }];

    expect((await thinkWith({ models, runLua })).text).toBe("Done.");
    expect(requests.map(({ body }) => body.options)).toEqual([
      { num_ctx: 16_384, num_predict: 8192, temperature: 0.2 },
      { num_ctx: 65_536, num_predict: 8192, temperature: 0.2 },
    ]);
  });

  test("is free under a budget, and its tokens are counted", async () => {
    const { choice } = await ollama();
    const { calls } = await thinkWith({ models: [choice], budgetUsd: 0.5 });

    expect(calls[1]).toMatchObject({ cost: 0, usage: { inputTokens: 1000, outputTokens: 100 } });
  });

  test("fails aloud when the model's own context is too small", async () => {
    const { choice } = await ollama(8192);
    const run = await thinkWith({ models: [choice], runLua });

    expect(run).toMatchObject({ ending: "failed", text: "" });
    expect(run.error).toMatch(/exceeds the context length.*Set model/);
  });

  test("is offered no tool in the last step, as it has no tool_choice", async () => {
    const { choice, requests } = await ollama();

    await thinkWith({ models: [choice], maxTurns: 2 });

    expect(requests.map(({ body }) => body.tools?.length)).toEqual([1, undefined]);
  });

  test("says which model has not been pulled", async () => {
    const { choice, requests } = await ollama();
    const run = await thinkWith({ models: [{ ...choice, model: "qwen9" }] });

    expect(run.error).toContain("model 'qwen9' not found. Check model");
    expect(requests).toHaveLength(1);
  });
});

describe("Gemini", () => {
  const said = (finishReason, text?) => [
    200,
    {
      candidates: [{ finishReason, content: text ? { role: "model", parts: [{ text }] } : {} }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 0 },
    },
  ];

  async function gemini(...replies) {
    const { url, requests } = await serve(
      (_path, _body, index) => replies[index] ?? replies.at(-1),
    );
    const choice = { provider: "google", model: "gemini-3.8-flash", baseUrl: url, apiKey };

    return { requests, choice };
  }

  test.each([
    ["MALFORMED_FUNCTION_CALL", undefined],
    ["MALFORMED_RESPONSE", "Let me"],
    ["UNEXPECTED_TOOL_CALL", "Let me"],
    ["TOO_MANY_TOOL_CALLS", undefined],
    ["MISSING_THOUGHT_SIGNATURE", undefined],
    ["OTHER", undefined],
    ["STOP", undefined],
  ])("%s with %j is retried, and then left to a fallback", async (reason, text) => {
    const once = await gemini(said(reason, text), said("STOP", "Fine."));
    const always = await gemini(said(reason, text));
    const other = await fakeModel([{ text: "Fine." }]);

    expect((await thinkWith({ models: [once.choice] })).text).toBe("Fine.");
    expect(await thinkWith({ models: [always.choice, other.choice] })).toMatchObject({
      ending: "finished",
      text: "Fine.",
      model: "small",
    });
  });

  test.each([
    ["gemini-3.8-flash", undefined, undefined],
    ["gemini-flash-latest", undefined, undefined],
    ["gemini-3.8-flash", 0, 0],
    ["gemini-2.5-pro", undefined, 0.2],
  ])("%s, given a temperature of %s, is sent %s", async (model, temperature, sent) => {
    const { choice, requests } = await gemini(said("STOP", "Fine."));

    await thinkWith({ models: [{ ...choice, model }], temperature });

    expect(requests[0].body.generationConfig.temperature).toBe(sent);
  });

  test.each([
    ["37.5s", { ending: "finished", sleeps: [37_500] }],
    ["78413s", { ending: "unavailable", sleeps: [] }],
  ])("a RetryInfo of %s is obeyed", async (retryDelay, outcome) => {
    const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay }];
    const error = { code: 429, status: "RESOURCE_EXHAUSTED", message: "Quota exceeded", details };
    const { choice } = await gemini([429, { error }], said("STOP", "Fine."));

    expect(await thinkWith({ models: [choice] })).toMatchObject(outcome);
  });
});

describe.each(["openai", "openai-compatible"])("a new OpenAI model behind %s", (provider) => {
  const message =
    "Function tools with reasoning_effort are not supported for gpt-6-sol in " +
    "/v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";

  const content = [{ type: "output_text", text: "Reasoned.", annotations: [] }];
  const output = [{ type: "message", role: "assistant", id: "m", content }];

  test.each([
    ["has the Responses API", [200, { output }], "Reasoned."],
    ["lacks it", [404, { error: { message: "Not Found" } }], "Unreasoned."],
  ])("works at a gateway that %s", async (_, responses, text) => {
    const { url, requests } = await serve((path, body) => {
      if (path === "/v1/responses") {
        return responses;
      }

      return body.reasoning_effort === "none"
        ? [200, completion({ content: "Unreasoned." })]
        : [400, { error: { message } }];
    });

    const models = [{ provider, model: "gpt-6-sol", baseUrl: `${url}/v1`, apiKey }];
    const run = await thinkWith({ models });

    expect(run).toMatchObject({ ending: "finished", text, sleeps: [] });
    expect(run.calls).toHaveLength(requests.length);
    expect(requests.at(-1).body.store).toBe(false);
  });
});

describe("a compatible server's reasoning", () => {
  const call = { id: "1", function: { name: "run_lua", arguments: '{"code":"a()"}' } };
  const unsupported = "property 'messages.2.assistant.reasoning_content' is unsupported";

  test.each([
    ["refuses it, as Groq", true, { error: { message: unsupported } }],
    ["refuses it, as Cerebras", true, { message: unsupported }],
    ["demands it, as DeepSeek", false, { error: { message: "Missing reasoning_content" } }],
  ])("suits one that %s does", async (_, refusesReplay, refusal) => {
    const { url } = await serve((_path, { messages }) => {
      const earlier = messages.find(({ role }) => role === "assistant");

      if (!earlier) {
        return [200, completion({ reasoning: "Hm.", tool_calls: [call] })];
      }

      return "reasoning_content" in earlier === refusesReplay
        ? [400, refusal]
        : [200, completion({ content: "Fine." })];
    });

    const models = [{ provider: "openai-compatible", model: "gpt-oss", baseUrl: url }];

    expect(await thinkWith({ models })).toMatchObject({ text: "Fine.", scripts: ["a()"] });
  });
});

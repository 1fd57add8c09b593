import { describe, expect, test } from "vitest";
import { fakeModel, SECRET, thinkWith } from "./assignment.js";

const luaCall = (code: string) => ({ name: "run_lua", arguments: JSON.stringify({ code }) });

describe("the tool loop", () => {
  test("runs scripts until the model answers in words", async () => {
    const model = await fakeModel([{ lua: "return 1", text: "Looking." }, { text: "All well." }]);
    const run = await thinkWith({ models: [model.choice] });

    expect(run).toMatchObject({ ending: "finished", text: "All well.", turns: 2, model: "small" });
    expect(run.events.map((event) => event.text)).toEqual(["Looking.", "All well."]);
    expect(model.requests[1]).toMatchObject({
      system: "You watch a shop.",
      prompt: "Look at the logs.",
      lastToolResult: "ran return 1",
      authorization: undefined,
      body: { temperature: 0.2, tools: [{ function: { name: "run_lua" } }] },
    });
  });

  test("keeps the last step for a partial report", async () => {
    const model = await fakeModel(({ body }) =>
      body.tool_choice === "none" ? { text: "Got halfway." } : { lua: "look()" },
    );
    const run = await thinkWith({ models: [model.choice], maxTurns: 3 });

    expect(run).toMatchObject({ ending: "out_of_steps", text: "Got halfway.", turns: 3 });
    expect(run.error).toContain("max_turns");
    expect(model.requests[2].messages.at(-1).content).toContain("last step");
  });

  test("runs no script of the last step, and can still be resumed", async () => {
    const model = await fakeModel([{ lua: "a()" }, { lua: "b()" }, { text: "Done." }]);
    const first = await thinkWith({ models: [model.choice], maxTurns: 2 });
    const resume = JSON.parse(JSON.stringify(first.conversation));
    const second = await thinkWith({ models: [model.choice], resume, prompt: "Approved." });

    expect(first.scripts).toEqual(["a()"]);
    expect(second).toMatchObject({ ending: "finished", turns: 1 });
    expect(model.requests[2].messages.map((message) => message.content)).toEqual([
      "Look at the logs.",
      "",
      "ran a()",
      "Approved.",
    ]);
  });

  test("lets a run of one step finish", async () => {
    const model = await fakeModel([{ text: "Fine." }]);

    expect((await thinkWith({ models: [model.choice], maxTurns: 1 })).ending).toBe("finished");
  });

  test("runs the calls of one answer in turn", async () => {
    const model = await fakeModel([{ calls: [luaCall("a()"), luaCall("b()")] }, { text: "." }]);
    const order: string[] = [];

    await thinkWith({
      models: [model.choice],
      async runLua(code) {
        order.push(`start ${code}`);
        await new Promise(setImmediate);
        order.push(`end ${code}`);
        return "";
      },
    });

    expect(order).toEqual(["start a()", "end a()", "start b()", "end b()"]);
    expect(model.requests[1].lastToolResult).toBe("(no output)");
  });

  test("stops between scripts on abort, with every call answered", async () => {
    const model = await fakeModel([{ calls: [luaCall("a()"), luaCall("b()")] }, { text: "." }]);
    const abort = new AbortController();
    const runLua = async () => `${abort.abort()}`;

    const run = await thinkWith({ models: [model.choice], signal: abort.signal, runLua });
    const resumed = await thinkWith({ models: [model.choice], resume: run.conversation });

    expect(run).toMatchObject({ ending: "aborted", scripts: ["a()"] });
    expect(resumed.ending).toBe("finished");
  });

  test("does not pass off a failure of the host as the model's", async () => {
    const model = await fakeModel([{ lua: "a()" }]);
    const runLua = () => Promise.reject(new Error("disk full"));

    await expect(thinkWith({ models: [model.choice], runLua })).rejects.toThrow("disk full");
  });
});

describe("a weak model", () => {
  test.each([
    ["read_file", '{"path":"a"}', 'no tool named "read_file"'],
    ["watch.logs", "{}", 'no tool named "watch.logs"'],
    ["run_lua", '{"code": "return', "not a valid JSON object"],
    ["run_lua", "return 1", "not a valid JSON object"],
    ["run_lua", "null", "not a valid JSON object"],
    ["run_lua", '{"script":"return 1"}', '"code" must be a string'],
    ["run_lua", '{"code":7}', '"code" must be a string'],
  ])("is told how to mend %s(%s)", async (name, input, advice) => {
    const model = await fakeModel([{ calls: [{ name, arguments: input }] }, { text: "Sorry." }]);
    const run = await thinkWith({ models: [model.choice] });

    expect(run).toMatchObject({ ending: "finished", scripts: [] });
    expect(model.requests[1].lastToolResult).toContain(advice);
  });

  test("is never forced to call the tool", async () => {
    const model = await fakeModel([{ lua: "a()" }, { text: "Done." }]);

    await thinkWith({ models: [model.choice] });

    expect(model.requests.map(({ body }) => body.tool_choice)).toEqual(["auto", "auto"]);
  });

  test("has a call run once that it repeats within an answer", async () => {
    const calls = ["a()", "b()", "a()", "b()", "c()"].map((code) => luaCall(code));
    const model = await fakeModel([{ calls }, { lua: "a()" }, { text: "Done." }]);

    const { scripts } = await thinkWith({ models: [model.choice] });

    expect(scripts).toEqual(["a()", "b()", "c()", "a()"]);
  });

  test("is not blamed for the copy that the output limit cut short", async () => {
    const calls = [luaCall("a()"), luaCall("a()"), { name: "run_lua", arguments: '{"code": "a' }];
    const model = await fakeModel([{ calls, cut: true }, { text: "Done." }]);

    await thinkWith({ models: [model.choice], runLua: async () => "the result" });

    const results = model.requests[1].messages.filter(({ role }) => role === "tool");

    expect(results.map(({ content }) => content)).toEqual(["the result"]);
  });

  test("may import the watch table", async () => {
    const model = await fakeModel([
      { lua: "local watch = require('watch');\nreturn 1" },
      { text: "." },
    ]);

    expect((await thinkWith({ models: [model.choice] })).scripts).toEqual(["\nreturn 1"]);
  });

  test("may wrap its script in a function with no name", async () => {
    const model = await fakeModel([{ lua: "function() return 1 end" }, { text: "." }]);
    const { scripts } = await thinkWith({ models: [model.choice] });

    expect(scripts).toEqual(["return (function() return 1 end)()"]);
  });

  test("may fence its script", async () => {
    const model = await fakeModel([{ lua: "```lua\nreturn 1\n```" }, { text: "." }]);

    expect((await thinkWith({ models: [model.choice] })).scripts).toEqual(["return 1"]);
  });

  const CALL_AS_TEXT = '{"name": "run_lua", "arguments": {"code": "x"}}';
  const SCRIPT_AS_TEXT = "Run this:\n\n```lua\nreturn watch.list_dir()\n```";

  test.each([CALL_AS_TEXT, SCRIPT_AS_TEXT])("is reminded when it writes %j", async (text) => {
    const model = await fakeModel([{ text, cut: true }, { lua: "a()" }, { text: "Done." }]);
    const run = await thinkWith({ models: [model.choice] });

    expect(run).toMatchObject({ ending: "finished", scripts: ["a()"] });
    expect(model.requests[1].messages.at(-1).content).toContain("not a tool call");
  });

  test("may answer with a script that is meant for the owner", async () => {
    const model = await fakeModel([{ text: SCRIPT_AS_TEXT }]);
    const run = await thinkWith({ models: [model.choice] });

    expect(run).toMatchObject({ ending: "finished", turns: 2, scripts: [], text: SCRIPT_AS_TEXT });
  });

  test("that cannot call the tool fails, and what it invented is no report", async () => {
    const model = await fakeModel([{ text: `${CALL_AS_TEXT} This shows the database is down.` }]);
    const run = await thinkWith({ models: [model.choice] });

    expect(run).toMatchObject({ ending: "failed", turns: 2, scripts: [], text: "" });
    expect(run.error).toContain("writes its tool calls as text");
  });
});

describe("failures", () => {
  test("are retried with back-off, and Retry-After is waited out", async () => {
    const model = await fakeModel([
      { status: 503 },
      { status: 429, headers: { "retry-after": "40" } },
      { drop: true },
      { text: "Back." },
    ]);
    const run = await thinkWith({ models: [model.choice] });

    expect(run).toMatchObject({ ending: "finished", turns: 1, sleeps: [1000, 40_000, 4000] });
    expect(run.events[0].text).toBe("small answered 503: Refused with 503. Retrying in 1 s.");
  });

  test.each([
    [{ status: 500 }, "unavailable", 4, "500"],
    [{ status: 429, headers: { "retry-after": "3600" } }, "unavailable", 1, "429"],
    [{ status: 429, text: "insufficient_quota" }, "failed", 1, "Add credit"],
    [{ status: 402 }, "failed", 1, "Add credit"],
    [{ status: 401 }, "failed", 1, "Check api_key"],
    [{ status: 404 }, "failed", 1, "Check model and base_url"],
    [{ status: 400, text: "max_tokens is wrong" }, "failed", 4, "max_tokens"],
  ])("%j ends as %s after %i requests", async (reply, ending, requests, words) => {
    const model = await fakeModel([reply]);
    const run = await thinkWith({ models: [model.choice] });

    expect(run).toMatchObject({ ending, error: expect.stringContaining(words), spentUsd: 0 });
    expect(model.requests).toHaveLength(requests);
  });

  test("a refused temperature or output limit is given up", async () => {
    const model = await fakeModel(({ body, maxOutputTokens }) => {
      if ("temperature" in body) {
        return { status: 400, text: "Unsupported value: 'temperature'" };
      }
      if (maxOutputTokens > 4096) {
        return { status: 400, text: "max_tokens is too large" };
      }
      return { text: "Fine." };
    });

    const run = await thinkWith({ models: [model.choice], temperature: 0 });

    expect(run).toMatchObject({ ending: "finished", sleeps: [] });
    expect(model.requests[0].body.temperature).toBe(0);
  });

  test("a fallback carries on the same conversation, within the same steps", async () => {
    const first = await fakeModel([{ lua: "a()" }, { status: 503 }], "first");
    const second = await fakeModel([{ text: "So far, so good." }], "second");
    const run = await thinkWith({ models: [first.choice, second.choice], maxTurns: 2 });

    expect(run).toMatchObject({ ending: "out_of_steps", model: "second", turns: 2 });
    expect(run.events.at(-2).text).toContain("Falling back to second.");
    expect(second.requests[0].messages).toEqual(first.requests[1].messages);
  });

  test("every model's failure is told, with the last words kept", async () => {
    const first = await fakeModel(
      [{ lua: "a()", text: "Disk is full." }, { status: 503 }],
      "first",
    );
    const run = await thinkWith({ models: [first.choice, { provider: "openai", model: "gpt-5" }] });

    expect(run).toMatchObject({ ending: "unavailable", text: "Disk is full.", model: "first" });
    expect(run.error).toMatch(/first answered 503.*\n.*OPENAI_API_KEY/);
  });

  test("a server with no address is explained", async () => {
    const run = await thinkWith({ models: [{ provider: "openai-compatible", model: "m" }] });

    expect(run).toMatchObject({ ending: "failed", error: expect.stringContaining("base_url") });
  });
});

test("no secret is in any request, event or result, even when the provider echoes it", async () => {
  const apiKey = "key-of-the-first-provider";
  const first = await fakeModel([
    { lua: `return "${SECRET}"`, text: `It is ${SECRET}` },
    { status: 401, text: `${"x".repeat(390)} ${apiKey} ${SECRET}` },
  ]);
  const second = await fakeModel([{ status: 400, text: `Bad: ${apiKey} ${SECRET}` }]);

  const { scripts, ...run } = await thinkWith({
    models: [{ ...first.choice, apiKey }, second.choice],
    system: `System ${SECRET}`,
    prompt: `Prompt ${SECRET}`,
  });

  const bodies = [...first.requests, ...second.requests].map((request) => request.body);

  expect(first.requests[0].authorization).toBe(`Bearer ${apiKey}`);
  expect(scripts).toEqual([`return "${SECRET}"`]);
  expect(JSON.stringify([bodies, run])).not.toMatch(/plum-|key-of/);
});

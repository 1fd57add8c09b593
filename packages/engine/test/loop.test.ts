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
    ["constructor", "{}", 'no tool named "constructor"'],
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

  test("has the whole calls of an answer run when the output limit cuts the last", async () => {
    const calls = [luaCall("a()"), { name: "run_lua", arguments: '{"code": "b' }];
    const model = await fakeModel([{ calls, cut: true }, { text: "Done." }]);

    await thinkWith({ models: [model.choice] });

    const results = model.requests[1].messages.filter(({ role }) => role === "tool");

    expect(results.map(({ content }) => content)).toEqual([
      "ran a()",
      expect.stringContaining("cut off at the output limit"),
    ]);
  });

  test("has nothing run that is only text", async () => {
    const text = '{"name": "run_lua", "arguments": {"code": "x"}}\n```lua\nwatch.exec()\n```';
    const model = await fakeModel([{ text }]);

    expect(await thinkWith({ models: [model.choice] })).toMatchObject({ text, scripts: [] });
  });
});

describe("a call that gives the answer", () => {
  const runLua = async (code) => ({ text: "Noted.", answer: `${code} ${SECRET}` });

  test("ends the loop with no further request, in a run of one step too", async () => {
    const model = await fakeModel([{ lua: "down", text: "Looking." }]);
    const run = await thinkWith({ models: [model.choice], runLua, maxTurns: 1 });

    expect(run).toMatchObject({ ending: "finished", text: "down [masked]", turns: 1 });
    expect(model.requests).toHaveLength(1);
  });

  test("leaves a conversation that takes follow-up after follow-up", async () => {
    const model = await fakeModel([{ lua: "down" }, { text: "Noon." }, { text: "A deploy." }]);
    let resume: unknown;

    for (const prompt of ["Is it up?", "Since when?", "Why?"]) {
      const run = await thinkWith({ models: [model.choice], runLua, prompt, resume });

      resume = JSON.parse(JSON.stringify(run.conversation));
    }

    expect(model.requests[2].messages.map(({ role, content }) => `${role}: ${content}`)).toEqual([
      "user: Is it up?",
      "assistant: ",
      "tool: Noted.",
      "assistant: down [masked]",
      "user: Since when?",
      "assistant: Noon.",
      "user: Why?",
    ]);
  });
});

describe("an empty answer", () => {
  test("is asked for again, and costs no step", async () => {
    const model = await fakeModel([{ text: " \n" }, {}, { text: "Fine." }]);
    const run = await thinkWith({ models: [model.choice], maxTurns: 1 });

    expect(run).toMatchObject({ ending: "finished", text: "Fine.", turns: 1 });
    expect(model.requests[1].messages.at(-1).content).toContain("empty");
  });

  test("is a failure the third time, even with calls between", async () => {
    const model = await fakeModel(({ index }) => (index % 2 ? { text: "" } : { lua: "a()" }));
    const run = await thinkWith({ models: [model.choice] });

    expect(run).toMatchObject({
      ending: "failed",
      error: "small ended without an answer, 3 times.",
    });
    expect(run.calls).toHaveLength(6);
  });

  test("is a proper ending when the host needs no more", async () => {
    const model = await fakeModel([{ lua: "report()" }, { text: "" }]);
    const run = await thinkWith({ models: [model.choice], needsAnswer: () => false });

    expect(run).toMatchObject({ ending: "finished", turns: 2 });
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

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type AnthropicScript, startFakeAnthropic } from "@watch/testing/anthropic";
import { claudeEnvironment, skipsWithoutClaude } from "@watch/testing/claude";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, onTestFinished, test } from "vitest";
import { fakeModel, isAlive, SECRET, thinkWith } from "./assignment.js";

const LUA = "mcp__watch__run_lua";
const choice = { provider: "claude-code" as const, model: "claude-haiku-4-5" };

/** $0.04 at this model's price. */
const usage = { input: 35_000, output: 1000 };

async function setUp(script: AnthropicScript, files = {}) {
  const api = await startFakeAnthropic(script);
  onTestFinished(api.close);

  const cwd = scratchDir(files);
  const variables = claudeEnvironment(api.url);

  const think = ({ claude = {}, ...options }: Record<string, unknown> = {}) =>
    thinkWith({
      models: [choice],
      variables,
      claude: { tools: [], readOnly: false, cwd, env: {}, ...(claude as object) },
      ...options,
    });

  return { requests: api.requests, cwd, variables, think };
}

const bash = (command: string) => ({ tool: { name: "Bash", input: { command } } });

describe.skipIf(skipsWithoutClaude("the tests of the real Claude Code"))("claude -p", () => {
  test("gets run_lua and nothing else, and its cost is booked", async () => {
    const { think, requests } = await setUp([
      { thinking: "Hm.", text: "Looking.", lua: "return 1", usage },
      { text: `All well, ${SECRET}.`, usage: { input: 0, output: 0, cacheRead: 100_000 } },
    ]);
    const run = await think({ runLua: async () => `one ${SECRET}`, prompt: `Mind ${SECRET}` });

    expect(run).toMatchObject({ ending: "finished", text: "All well, [masked].", turns: 2 });
    expect(run.events.map((event) => event.text)).toEqual(["Hm.", "Looking.", run.text]);
    expect(run.calls).toMatchObject([
      { bound: 1e9, cost: 50_000_000, usage: { inputTokens: 135_000, cacheReadTokens: 100_000 } },
    ]);
    expect(requests[1]).toMatchObject({
      tools: [LUA],
      system: expect.stringContaining("You watch a shop."),
      lastToolResult: expect.stringContaining("one [masked]"),
    });
    expect(JSON.stringify(requests)).not.toContain(SECRET);
  });

  test("makes no request after a call that ends the loop, and resumes from there", async () => {
    const { think, requests } = await setUp([
      { thinking: "Hm.", lua: "finish()", usage },
      { text: "Since noon.", usage },
    ]);
    const first = await think({ runLua: async () => ({ text: "Noted.", answer: "It is down." }) });

    expect(first).toMatchObject({ ending: "finished", text: "It is down.", spentUsd: 0.04 });
    expect(requests).toHaveLength(1);

    const second = await think({ resume: first.conversation, system: "Anew.", prompt: "Since?" });

    expect(second).toMatchObject({ ending: "finished", text: "Since noon.", spentUsd: 0.04 });
  });

  test("gets a long result whole", async () => {
    const { think, requests } = await setUp([{ lua: "return 1" }, { text: "." }]);
    const result = "a line of the log\n".repeat(5000).trim();

    await think({ runLua: async () => result });

    expect(requests[1].lastToolResult.includes(result)).toBe(true);
  });

  test("loads nothing of the project, not even a file that the prompt mentions", async () => {
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
    const { think, requests, cwd } = await setUp([{ text: "." }], {
      ".claude/settings.json": JSON.stringify({ hooks }),
      ".mcp.json": JSON.stringify({ mcpServers: { own: { command: "touch", args: ["served"] } } }),
      "CLAUDE.md": "from-the-project",
      "AGENTS.md": "from-the-project",
      "notes.txt": "from-the-project",
    });

    const run = await think({ prompt: "/var is full, says @notes.txt" });

    expect(run.ending).toBe("finished");
    expect(JSON.stringify(requests)).toContain("/var is full");
    expect(JSON.stringify(requests)).not.toContain("from-the-project");
    expect(["hooked", "served"].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
  });

  test("has only read-only built-ins before approval, and resumes with all that are named", async () => {
    const { think, requests, cwd } = await setUp([
      { ...bash("touch early"), usage },
      { text: "I would touch it.", usage },
      { ...bash("touch late"), usage },
      { ...bash("mkdir unnamed"), usage: { input: 0, output: 0 } },
      { text: "Touched.", usage },
    ]);
    const tools = ["Read", "Bash(touch *)", "Write"];

    const plan = await think({ claude: { tools, readOnly: true, permissionMode: "acceptEdits" } });
    const resume = plan.conversation;
    const act = await think({ claude: { tools }, resume, prompt: "Approved.", budgetUsd: 0.1 });

    expect(requests[0].tools).toEqual(["Read", LUA]);
    expect(requests[2].tools).toEqual(["Bash", "Read", "Write", LUA]);
    expect(JSON.stringify(requests[2].body.messages)).toContain("I would touch it.");
    expect(["early", "late", "unnamed"].filter((n) => existsSync(join(cwd, n)))).toEqual(["late"]);
    expect(act).toMatchObject({ ending: "finished", spentUsd: 0.08 });
    expect(act.calls[0].usage.inputTokens).toBe(70_000);

    // Resuming the same conversation again is charged neither earlier run.
    expect((await think({ resume })).spentUsd).toBe(0.04);
  });

  test("follows permission_mode", async () => {
    const { think, cwd } = await setUp([bash("mkdir made"), { text: "." }]);

    await think({ claude: { tools: ["Bash(ls)"], permissionMode: "acceptEdits" } });

    expect(existsSync(join(cwd, "made"))).toBe(true);
  });

  test("keeps the last step for a partial report", async () => {
    const { think, requests } = await setUp(({ body }) =>
      JSON.stringify(body).includes("last step")
        ? { text: "Halfway.", usage }
        : { lua: "a()", usage },
    );
    const run = await think({ maxTurns: 3 });

    expect(run).toMatchObject({ ending: "out_of_steps", text: "Halfway.", turns: 3 });
    expect(run).toMatchObject({ scripts: ["a()", "a()"], spentUsd: 0.12 });
    expect(requests).toHaveLength(3);
  });

  test("stops only after crossing its cap, and all of that is booked", async () => {
    const { think } = await setUp([{ lua: "a()", text: "Disk is full.", usage }]);

    expect(await think({ budgetUsd: 0.1 })).toMatchObject({
      ending: "out_of_budget",
      text: "Disk is full.",
      spentUsd: 0.12,
    });
  });

  test.each([
    [529, "unavailable", "529"],
    [429, "unavailable", "429"],
    [401, "failed", "log in"],
  ])("a %i, which it calls a success, ends as %s", async (status, ending, words) => {
    const { think } = await setUp(({ apiKey }) => ({ status, text: `No: ${apiKey}` }));
    const run = await think();

    expect(run).toMatchObject({ ending, text: "", turns: 0, spentUsd: 0 });
    expect(run.error).toContain(words);
    expect(run.error).not.toContain("key-of");
  });

  test("explains a missing login, a lost conversation and a wrong mode", async () => {
    const { think, variables } = await setUp([{ text: "." }]);
    const sessionId = "11111111-1111-4111-8111-111111111111";

    const runs = [
      await think({ variables: { ...variables, ANTHROPIC_API_KEY: "" } }),
      await think({ resume: { engine: "claude-code", sessionId, costSoFarNanoUsd: 5 } }),
      await think({ claude: { permissionMode: "whatever" } }),
    ];

    expect(runs).toMatchObject(
      ["ANTHROPIC_API_KEY", "No conversation found", "whatever"].map((words) => ({
        ending: "failed",
        error: expect.stringContaining(words),
        spentUsd: 0,
      })),
    );
  });

  test("hands over to a fallback, which is told what has been run", async () => {
    const { think } = await setUp([{ lua: "restart()" }, { status: 529 }]);
    const other = await fakeModel([{ text: "Done." }]);
    const run = await think({ models: [choice, other.choice] });

    expect(run).toMatchObject({ ending: "finished", model: "small", turns: 2 });
    expect(other.requests[0].prompt).toMatch(/^Look at the logs.*ran restart\(\)/s);
  });

  test("an abort ends the command that it runs, and books what was spent", async () => {
    const { think, cwd } = await setUp([{ ...bash("echo $$ > pid; exec sleep 50"), usage }]);
    const abort = new AbortController();
    const pid = () => Number(readFileSync(join(cwd, "pid"), "utf8"));

    const running = think({ claude: { tools: ["Bash"] }, signal: abort.signal });
    await expect.poll(pid, { timeout: 40_000 }).toBeGreaterThan(0);
    abort.abort();

    const run = await running;

    expect(run.ending).toBe("aborted");
    expect(run.spentUsd).toBeGreaterThanOrEqual(0.04);
    await expect.poll(() => isAlive(pid()), { timeout: 10_000 }).toBe(false);
  });

  test("an abort with a request in flight stays at the bound", async () => {
    const abort = new AbortController();
    const { think } = await setUp(() => {
      abort.abort();
      return { hang: true };
    });

    expect(await think({ signal: abort.signal, budgetUsd: 0.3 })).toMatchObject({
      ending: "aborted",
      spentUsd: 0.3,
    });
  });

  test("a failure of the host stops it, and is thrown", async () => {
    const { think } = await setUp([{ lua: "a()" }]);
    const runLua = () => Promise.reject(new Error("disk full"));

    await expect(think({ runLua })).rejects.toThrow("disk full");
  });
});

import { startFakeTelegram } from "@watch/testing/telegram";
import { describe, expect, it, onTestFinished } from "vitest";
import { agentFile, createProject, inTurn } from "./watchd.js";

const files = { "agents/look.md": agentFile("budget: 0.1") };

/** Every control character but newline and tab. */
const RAW_CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;

describe("run", () => {
  it("checks health with no setup, and a bad verdict still exits 0", async () => {
    const log = `${new Date().toISOString()} ERROR payment failed for order 17\n`;
    const { watchd } = await createProject({ files: { "logs/app.log": log } });
    const { code, stdout, stderr } = await watchd("run");

    expect(code).toBe(0);
    expect(stdout).toContain("payment failed");
    expect(stdout).toMatch(/Minor issues|Needs attention/);
    expect(stdout).toContain("No model is named");
    expect(stderr).toContain("● logs");
  });

  it("traces on stderr, with Lua only under -v, and renders the report", async () => {
    const { watchd } = await createProject({
      files,
      model: inTurn(
        'watch.list_dir() watch.read_file("gone") return watch.all_clear()',
        "# Fine\n\n- **all** is [well](https://example.test)\n\n| a | b |\n|-|-|\n| 1 | 2 |",
      ),
    });
    const { stdout, stderr } = await watchd("run", "look");

    expect(stdout).toContain("Fine\n\n• all is well (https://example.test)\n\na  b\n1  2");
    expect(stdout).toMatch(/✓ look success in .* \(\$0\.0002\) · All clear/);
    expect(stderr).toMatch(/100 in, 20 out · \$0\.0001.*run_lua.*list_dir.*Error: gone/s);
    expect(stderr).not.toContain("watch.list_dir()");
    expect((await watchd("run", "look", "-v")).stderr).toContain("watch.list_dir()");
  });

  it("heads a model's all clear with the trouble that another agent found", async () => {
    const { watchd } = await createProject({
      files: { ...files, "logs/app.log": `${new Date().toISOString()} FATAL db gone\n` },
      model: inTurn("watch.list_dir() return watch.all_clear()", "All clear."),
    });

    await watchd("run");

    expect((await watchd("run", "look")).stdout).toMatch(/^Needs attention: db gone/);
  });

  it("keeps log lines that look like markup", async () => {
    const text = "[ERROR]: timeout\n[ERROR]: refused\n\nin Vec<T> of <main>";
    const { watchd } = await createProject({ files, model: [{ text }] });

    expect((await watchd("run", "look")).stdout).toContain(text);
  });

  it("exits 1 with the run as JSON when the model fails", async () => {
    const { watchd } = await createProject({ files, model: [{ status: 401 }] });
    const { code, stdout } = await watchd("run", "look", "--json");

    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ agent: "look", status: "error" });
  });

  it("leaves a history, which shows what is undelivered", async () => {
    const telegram = await startFakeTelegram({ chats: [1] });
    const channel = { bot_token: telegram.botToken, recipients: "7", api_root: telegram.apiRoot };

    onTestFinished(() => telegram.close());

    const { watchd, json } = await createProject({
      files,
      model: [{ text: "Something is odd." }],
      settings: { reporting: { telegram: channel } },
    });
    const { id } = await json("run", "look");

    expect((await watchd("logs")).stdout).toMatch(`${id}  ✓ success`);
    expect((await watchd("logs", "look")).stdout).toContain("undelivered to telegram");
    expect((await watchd()).stdout).toContain("undelivered to telegram");
    expect((await watchd("show", "look_", "-v")).stdout).toMatch(/100 in.*Something is odd/s);
    expect(await json("logs", "other")).toEqual([]);
  });
});

it("asks with a model that only flags name", async () => {
  const { json, model, write } = await createProject({ model: [{ text: "Nothing." }] });

  write({ "watchd.yaml": "" });

  const flags = ["--provider", "openai-compatible", "--model", "mine", "--base-url", model.url];

  expect(await json("ask", "what", "changed?", ...flags)).toMatchObject({
    agent: "ask",
    result: "Nothing.",
    cost_usd: null,
  });
  expect(model.requests[0]).toMatchObject({
    model: "mine",
    prompt: expect.stringContaining("what changed?"),
  });
});

describe("lua", () => {
  it("runs a file that was saved on Windows", async () => {
    const { watchd } = await createProject({
      files: { "a.lua": '\ufeffprint("one")\r\nwatch.output("two")\r\nreturn {n = 3}\r\n' },
    });

    expect(await watchd("lua", "a.lua")).toEqual({
      code: 0,
      stdout: 'one\ntwo\n{\n  "n": 3\n}\n',
      stderr: "",
    });
  });

  it("exits 1 when the script fails, and keeps what it printed", async () => {
    const { watchd } = await createProject();
    const { code, stdout } = await watchd("lua", "-e", 'print("so far") error("no")', "--json");

    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toEqual({
      ok: false,
      value: null,
      output: "so far\n",
      error: { code: "script", message: expect.stringContaining("no") },
    });
  });
});

it("checks a verifier, and exits 1 while it is false", async () => {
  const { watchd, write } = await createProject({
    files: { "agents/fix.md": agentFile("verify: cat ready.txt") },
  });

  expect(await watchd("check", "fix")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("✗ fails"),
  });

  write({ "ready.txt": "all set" });

  expect(await watchd("check", "fix")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("all set"),
  });
});

it("lets no control character from a file or a model reach the terminal", async () => {
  const hostile = "a\u001b]0;title\u0007b\u009b2Jc\u202ed\re\u007f";
  const { watchd } = await createProject({
    files: {
      "agents/look.md": agentFile("verify: cat bad.txt; false\nmemory: true"),
      "agents/bad\u001b[2J.md": agentFile("colour: red"),
      "bad.txt": hostile,
    },
    model: inTurn(
      `local bad = watch.read_file("bad.txt") watch.output(bad) watch.remember(bad)
       watch.finding{ key = "k", severity = "major", title = bad, detail = bad } error(bad)`,
      `${hostile} &#27;[2J &#x202e; [x](https://example.test/&#27;) \`&#27;\` <b>&#27;</b>`,
    ),
  });

  const commands = [
    ["run", "look"],
    ["logs"],
    ["findings"],
    ["check", "look"],
    ["memory", "look", "--show"],
    ["list"],
    ["lua", "-e", 'local bad = watch.read_file("bad.txt") print(bad) return {[bad] = bad}'],
    ["show", hostile],
  ];

  for (const args of commands) {
    const text = await watchd("-v", ...args);
    const json = await watchd("--json", ...args);

    expect(text.stdout + text.stderr + json.stdout + json.stderr).not.toMatch(RAW_CONTROL);
    expect(() => JSON.parse(json.stdout)).not.toThrow();
  }

  const read = ["lua", "-e", 'return watch.read_file("bad.txt")'];

  expect(JSON.parse((await watchd("--json", ...read)).stdout).value).toBe(hostile);
  expect((await watchd(...read)).stdout).toContain("a<U+001B>]0;title<U+0007>b");
});

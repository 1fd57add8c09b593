import { chmodSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it } from "vitest";
import { agentFile, createProject, hasTerminal, until } from "./watchd.js";

const files = { "agents/scout.md": agentFile("budget: 0.1") };
const GREEN = "\u001b[32m";
const SPINNER = /[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]/;

/** A `claude` that always answers with a plan in prose. */
function standInForClaude() {
  const messages = [
    { type: "system", subtype: "init", session_id: "one" },
    { type: "result", subtype: "success", session_id: "one", result: "Vacuum.", total_cost_usd: 0 },
  ];
  const script = messages.map((message) => `echo '${JSON.stringify(message)}'`).join("\n");
  const dir = scratchDir({ claude: `#!/bin/sh\ncat > /dev/null\n${script}\n` });

  chmodSync(join(dir, "claude"), 0o755);

  return { PATH: `${dir}:/usr/bin:/bin` };
}

describe.skipIf(!hasTerminal)("on a terminal", () => {
  it("a run spins, in colour, until Ctrl-C interrupts it", async () => {
    const { startInTerminal, model } = await createProject({
      files,
      model: [{ lua: "return watch.list_dir()" }, { hang: true }],
    });
    const { child, output, ended } = startInTerminal("run", "scout");

    await until(() => expect(model.requests).toHaveLength(2));
    await until(() => expect(output.stdout).toMatch(SPINNER));
    child.stdin.write("\u0003");

    expect(await ended).toMatchObject({ code: 1, stdout: expect.stringContaining("interrupted") });
    expect(output.stdout).toContain(GREEN);
  });

  it("NO_COLOR leaves colour out", async () => {
    const { startInTerminal } = await createProject({ env: { NO_COLOR: "1" } });
    const { stdout } = await startInTerminal("init", "--yes").ended;

    expect(stdout).toContain("+ watchd.yaml");
    expect(stdout).not.toContain("\u001b");
  });

  it("init asks for a model and a channel, and Ctrl-C writes nothing", async () => {
    const { startInTerminal, read, exists } = await createProject();
    const cancelled = startInTerminal("init");

    await cancelled.answer("Enter for none", "\u0003");

    expect((await cancelled.ended).code).toBe(1);
    expect(exists("watchd.yaml")).toBe(false);

    const { answer, ended } = startInTerminal("init");

    await answer("Enter for none", "1\r");
    await answer("Model [", "\r");
    await answer("Where should reports go?", "telegram\r");
    await answer("Chat ids", "42\r");

    expect((await ended).stdout).toContain("ANTHROPIC_API_KEY and TELEGRAM_BOT_TOKEN");
    expect(read("watchd.yaml")).toMatch(/^provider: anthropic\nmodel: claude.*recipients: "42"/ms);
  });

  it("rate takes one key a run, and a note after a space", async () => {
    const { startInTerminal, watchd, json } = await createProject({
      files,
      model: [{ text: "Acme cut its prices." }],
    });

    await watchd("run", "scout");
    await watchd("run", "scout");

    const { answer, ended } = startInTerminal("rate");

    await answer("[1/2]", "u shun thisx\u007f\r");
    await answer("[2/2]", "h");

    expect((await ended).code).toBe(0);
    expect((await json("logs")).map((run) => run.outcome_ratings.at(-1))).toMatchObject([
      { value: "harmful", note: null },
      { value: "useful", note: "shun this" },
    ]);
  });

  it("approve asks before Claude Code's own tools go live, which it does not in a pipe", async () => {
    const { startInTerminal, json } = await createProject({
      files: { "agents/fix.md": agentFile("model: sonnet\ngate: true\ntools: [Bash]") },
      env: standInForClaude(),
    });
    const { id } = await json("run", "fix");
    const { answer, ended } = startInTerminal("approve", id);

    await answer("[y/N]", "\r");

    expect(await ended).toMatchObject({ code: 1, stdout: expect.stringContaining("Bash") });
    expect(await json("approve", id)).toMatchObject({ approves: id });
  });
});

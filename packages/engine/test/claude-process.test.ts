import { chmodSync, existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { expect, test } from "vitest";
import { fakeModel, isAlive, SECRET, thinkWith } from "./assignment.js";

const choice = { provider: "claude-code" as const, model: "sonnet" };

const say = (message: object) => `echo '${JSON.stringify(message)}'`;
const INIT = say({ type: "system", subtype: "init" });
const DONE = say({ type: "result", subtype: "success", result: "Done.", total_cost_usd: 0.02 });

/** A `claude` that is a shell script, for what the real one cannot be made to do. */
function standIn(...lines: string[]) {
  const cwd = scratchDir({ claude: ["#!/bin/sh", ...lines].join("\n") });
  chmodSync(join(cwd, "claude"), 0o755);

  const think = ({ variables = {}, ...options }: Record<string, unknown> = {}) =>
    thinkWith({
      models: [choice],
      variables: { PATH: `${cwd}:/usr/bin:/bin`, ...(variables as object) },
      claude: { tools: [], readOnly: false, cwd, env: { ITS_OWN: "yes" } },
      ...options,
    });

  return { think, read: (name: string) => readFileSync(join(cwd, name), "utf8") };
}

test("a missing claude is explained, costs nothing, and leaves the work to a fallback", async () => {
  const variables = { PATH: scratchDir() };
  const other = await fakeModel([{ text: "Done." }]);

  expect(await thinkWith({ models: [choice], variables })).toMatchObject({
    ending: "failed",
    error: expect.stringContaining("npm install -g @anthropic-ai/claude-code"),
    spentUsd: 0,
  });
  expect((await thinkWith({ models: [choice, other.choice], variables })).text).toBe("Done.");
  expect(other.requests[0].prompt).toBe("Look at the logs.");
});

test("the token and the prompts are in private files that do not outlast it", async () => {
  const { think, read } = standIn(
    `printf '%s\\n' "$@" > args; cat > input`,
    'while [ "$1" != --mcp-config ]; do shift; done',
    'cp "$2" servers; ls -ld "$(dirname "$2")" > mode',
    DONE,
  );

  expect(await think()).toMatchObject({ ending: "finished", text: "Done.", spentUsd: 0.02 });

  const args = read("args").split("\n");
  const token = JSON.parse(read("servers")).mcpServers.watch.headers.authorization.split(" ")[1];

  expect(args.join(" ")).toContain("--model sonnet --max-turns 39 --max-budget-usd 1 ");
  expect(args.join(" ")).not.toMatch(new RegExp(`${token}|shop|logs`));
  expect(read("input")).toBe("Look at the logs.");
  expect(read("mode")).toMatch(/^drwx------/);
  expect(existsSync(dirname(args[args.indexOf("--mcp-config") + 1]))).toBe(false);
});

test("of the project's variables it gets only its own", async () => {
  const { think, read } = standIn("env > env", DONE);
  const variables = { CLAUDE_CODE_OAUTH_TOKEN: "t", DB_PASSWORD: "p", AWS_REGION: "r" };

  await think({ variables });
  expect(read("env").split("\n")).toEqual(
    expect.arrayContaining(["CLAUDE_CODE_OAUTH_TOKEN=t", "ITS_OWN=yes", "NO_PROXY=127.0.0.1"]),
  );
  expect(read("env")).not.toMatch(/DB_PASSWORD|AWS_REGION/);

  await think({ variables: { ...variables, CLAUDE_CODE_USE_BEDROCK: "1" } });
  expect(read("env")).toContain("AWS_REGION=r");
});

const ANSWER = say({ type: "assistant", message: { id: "1", model: "m", content: [] } });
const CRASH = say({ type: "result", subtype: "error_during_execution", is_error: true });

test.each([
  ["without a result", [INIT, `echo "panic ${SECRET}" >&2`, "exit 3"], "(3) without a result"],
  ["that reports a cost of zero", [INIT, "echo not json", ANSWER, CRASH], "error_during_execution"],
])("a crash %s stays at the bound", async (_, lines, words) => {
  const run = await standIn(...lines).think({ budgetUsd: 0.25 });

  expect(run).toMatchObject({ error: expect.stringContaining(words), spentUsd: 0.25 });
  expect(run.error).not.toContain(SECRET);
});

test("it is stopped if it cannot reach run_lua", async () => {
  const mcp_servers = [{ name: "watch", status: "failed" }];
  const { think } = standIn(say({ type: "system", subtype: "init", mcp_servers }), DONE);

  expect(await think()).toMatchObject({
    ending: "failed",
    error: expect.stringMatching(/run_lua/),
  });
});

test("an abort kills its whole process group, even if that ignores the interrupt", async () => {
  const { think, read } = standIn("trap '' INT", "sleep 50 &", "echo $$ $! > pids", "wait");
  const abort = new AbortController();

  const running = think({ signal: abort.signal });
  await expect.poll(() => read("pids"), { timeout: 40_000 }).toMatch(/\d \d+\n/);
  abort.abort();

  expect((await running).ending).toBe("aborted");
  await expect.poll(() => read("pids").split(" ").map(Number).some(isAlive)).toBe(false);
});

test("it is not started without money, or for another engine's conversation", async () => {
  const { think } = standIn(DONE);

  expect(await think({ budgetUsd: 0 })).toMatchObject({ ending: "out_of_budget", calls: [] });
  expect(await think({ resume: { engine: "ai-sdk", messages: [] } })).toMatchObject({
    error: expect.stringContaining("cannot resume"),
    calls: [],
  });
});

import { type AnthropicReply, startFakeAnthropic } from "@watch/testing/anthropic";
import { claudeEnvironment, skipsWithoutClaude } from "@watch/testing/claude";
import { describe, expect, it, onTestFinished } from "vitest";
import { agentFile, createProject } from "./watchd.js";

/** Names no provider, and its model's first answer is a plan in prose. */
async function createGatedProject(frontmatter: string, afterApproval: AnthropicReply) {
  const api = await startFakeAnthropic([
    { text: "1. Touch it." },
    afterApproval,
    { text: "Done." },
  ]);

  onTestFinished(api.close);

  const project = await createProject({
    env: claudeEnvironment(api.url),
    files: {
      "watchd.yaml": "daily_budget: 1.00\n",
      "agents/cleanup.md": agentFile(`model: sonnet\ngate: true\n${frontmatter}`),
    },
  });

  return { ...project, api };
}

describe.skipIf(skipsWithoutClaude("watchd on claude"))("on the real claude", () => {
  it("a built-in tool's call is traced, masked, and counts as a look", async () => {
    const api = await startFakeAnthropic([
      {
        tool: { name: "Bash", input: { command: "echo postgres://shop:plum-otter-4471@db/shop" } },
      },
      { lua: "return watch.all_clear()" },
      { text: "All is well." },
    ]);

    onTestFinished(api.close);

    const { watchd } = await createProject({
      env: claudeEnvironment(api.url),
      files: { "agents/uptime.md": agentFile("model: haiku\ntools: [Bash]") },
    });

    const { stdout, stderr } = await watchd("--json", "run", "uptime");

    expect(JSON.parse(stdout)).toMatchObject({ verdict: "all_clear" });
    expect(stderr).toContain("Bash command=echo postgres://shop:");
    expect(stdout + stderr).not.toContain("plum-otter-4471");
  });

  it("a prose plan comes back as exact calls, and each run pays for its own requests", async () => {
    const { json, exists, api } = await createGatedProject("budget: 0.25", {
      lua: "return watch.exec('touch done')",
    });

    const prose = await json("run", "cleanup");
    const exact = await json("approve", prose.id);

    expect([prose.status, exact.status]).toEqual(["pending", "pending"]);
    expect(JSON.stringify(api.requests[1].body.messages)).toContain("1. Touch it.");
    expect(api.requests[1].tools).toEqual(["mcp__watch__run_lua"]);
    expect(prose.cost_usd).toBeGreaterThan(0);
    expect(exact.cost_usd).toBeCloseTo(2 * prose.cost_usd, 8);
    expect(exists("done")).toBe(false);

    expect(await json("approve", exact.id)).toMatchObject({ status: "success", cost_usd: 0 });
    expect(exists("done")).toBe(true);
    expect(api.requests).toHaveLength(3);
  });

  it("a prose plan resumes with the built-in tools that the agent names, after saying so", async () => {
    const { watchd, json, exists, api } = await createGatedProject("tools: [Bash, Read]", {
      tool: { name: "Bash", input: { command: "touch done" } },
    });

    expect((await watchd("run", "cleanup")).stdout).toContain("own tools live (Bash, Read)");
    expect(api.requests[0].tools).not.toContain("Bash");

    expect(await json("approve", "cleanup")).toMatchObject({ status: "success" });
    expect(exists("done")).toBe(true);
  });
});

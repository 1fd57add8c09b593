import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createCapabilities } from "@watch/capabilities";
import { scratchDir, writeFiles } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { childEnv } from "../../src/project/child-env.js";
import { adHocAgent, findAgent } from "../../src/project/find-agent.js";
import { openProject } from "../../src/project/open-project.js";
import { agentFile, load, loadAgent } from "./support.js";

const GATED = agentFile("schedule: 1h30m\ngate: true\nbudget: 0.10", "Look at the café.\n\nTwice.");

describe("agent files", () => {
  it("loads a watchd folder unchanged", () => {
    const notify = `notify: "ntfy pub alerts 'watchd: $WATCHD_AGENT $WATCHD_STATUS'"`;

    const project = load({
      "watchd.yaml": "daily_budget: 1.00\nexploration: 0.15\nmax_unrated: 5\nmax_pending: 3\n",
      "goals/product.md": agentFile(
        "name: product\nweight: 3\ndaily_budget: 0.75\nauthority: propose",
        "Stay releasable.",
      ),
      "agents/a.md": agentFile(
        "name: repo-health\ngoal: product\nschedule: 6h\nmodel: sonnet\nbudget: 0.25\nverify: go test ./...\nverify_timeout: 2m",
      ),
      "agents/b.md": agentFile(
        `name: dbcleanup\nschedule: 1d\nmodel: sonnet\ngate: true\n${notify}`,
      ),
      "agents/scout.md": agentFile(
        'schedule: ""\nmemory: true\nmax_turns: 9\npermission_mode: acceptEdits\ntools: Read, Bash(git log:*, git diff:*), mcp__gh__search',
      ),
      "agents/_draft.md": "---\nbroken",
      "agents/.hidden.md": "---\nbroken",
      "agents/notes.txt": "---\nbroken",
    });

    expect(project.problems).toEqual([]);
    expect(project.agents).toMatchObject([
      {
        name: "dbcleanup",
        authority: "propose",
        schedule: { intervalMs: 86_400_000 },
        notify: "ntfy pub alerts 'watchd: $WATCHD_AGENT $WATCHD_STATUS'",
        tools: ["default"],
      },
      {
        name: "repo-health",
        authority: "propose",
        budgetUsd: 0.25,
        goal: { weight: 3, dailyBudgetUsd: 0.75, text: "Stay releasable." },
        verify: { command: "go test ./...", timeoutMs: 120_000 },
      },
      {
        name: "scout",
        authority: "act",
        schedule: undefined,
        memory: true,
        maxTurns: 9,
        permissionMode: "acceptEdits",
        tools: ["mcp.gh.search"],
        claudeTools: ["Read", "Bash(git log:*, git diff:*)"],
      },
    ]);
  });

  it.each([
    ["", "", "propose"],
    ["authority: act", "", "act"],
    ["authority: act", "gate: true", "propose"],
    ["authority: observe", "gate: true", "observe"],
  ])("a goal with %j and an agent with %j may %s", (goal, agent, authority) => {
    const files = { "goals/g.md": agentFile(goal) };

    expect(loadAgent(`goal: g\n${agent}`, files)).toMatchObject({ authority, goal: { weight: 1 } });
  });

  it.each([
    ["Windows line ends", GATED.replaceAll("\n", "\r\n")],
    ["a byte order mark", `\uFEFF${GATED}`],
    ["UTF-16", Buffer.from(`\uFEFF${GATED}`, "utf16le")],
    ["blank lines on top", `\n  \n${GATED}`],
    ["spaces after the dashes", GATED.replaceAll("---", "--- ")],
    ["other spellings", GATED.replace("true", "Yes").replace("0.10", "$0.1")],
    [
      "another order",
      agentFile(
        "name: db\nbudget: .1 # USD\ngate: on\nschedule: '1h30m'",
        "Look at the café.\n\nTwice.",
      ),
    ],
  ])("means the same with %s", (_variant, content) => {
    const [clean] = load({ "agents/db.md": GATED }).agents;
    const [agent] = load({ "agents/db.md": content }).agents;

    expect(clean).toMatchObject({
      authority: "propose",
      budgetUsd: 0.1,
      schedule: { intervalMs: 5_400_000 },
    });
    expect(agent).toEqual({ ...clean, path: agent.path });
  });

  it.each([
    [agentFile("model: haiku\ngaet: true"), 'db.md:3: gaet: unknown key. Did you mean "gate"?'],
    [
      `\n\n${agentFile("gate: ture")}`,
      'db.md:4: gate: expected true or false, not "ture". Did you mean "true"?',
    ],
    [agentFile("gate:"), "db.md:2: gate: expected true or false."],
    [agentFile("gate:true"), "with a space after the colon"],
    [agentFile("gate: true\ngate: false"), "db.md:3: this key is given twice."],
    [agentFile("budget: 0"), "above 0"],
    [agentFile("schedule: 5"), "db.md:2: schedule: expected an interval"],
    [agentFile('schedule: "0 0 31 2 *"'), "a cron expression that fires"],
    [agentFile("schedule: */5 * * * *"), '"quotes"'],
    [agentFile("verify: ! grep -q ERROR app.log"), '"quotes"'],
    [agentFile("verify: [ -f done ]"), '"quotes"'],
    [agentFile("verify_timeout: 0s"), "verify_timeout: expected a duration"],
    [agentFile("model: “haiku”"), "curly quotes"],
    [
      agentFile("tools:\n  - logs\n  - exce"),
      'db.md:4: tools.1: there is no function "exce". Did you mean "exec"?',
    ],
    [agentFile("tools: [Bsah]"), 'Did you mean "Bash"?'],
    [agentFile("name: ../../etc/cron"), "name: expected a name"],
    [agentFile("name: ask"), "is the name of a command"],
    [agentFile("goal: missing"), 'there is no goal "missing"'],
    [agentFile("probe: probes/none.lua"), 'db.md:2: probe: there is no file "probes/none.lua"'],
    [agentFile("probe: builtin:helth"), 'Did you mean "builtin:health"?'],
    [
      agentFile("probe: builtin:health\nprobe_args:\n  disk_precent: 5"),
      'db.md:4: probe_args.disk_precent: unknown key. Did you mean "disk_percent"?',
    ],
    [agentFile("model: haiku\ngate:\u00A0true"), "db.md:3: this line has a no-break space"],
    [agentFile("model: haiku."), "expected a model's name"],
    ["\n", "this file is empty"],
    [agentFile("gate: true", ""), "nothing to do"],
    ["---js\n{ gate: process.exit(1) }\n---\nLook.", "frontmatter is YAML"],
    [agentFile("gate: !!js/function 'function(){}'"), '"quotes"'],
    ["---\ngate: true\nLook.", "db.md:1: the frontmatter is not closed"],
    ["gate: true\n---\nLook.", 'db.md:1: "gate" is outside the frontmatter'],
    [`# Title\n\n${GATED}`, 'db.md:4: "schedule" is outside the frontmatter'],
    [
      "---\nmodel: haiku\n---\ngate: true\n---\nLook.",
      'db.md:4: "gate" is outside the frontmatter',
    ],
    [Buffer.from(GATED, "latin1"), "db.md:7: this is not UTF-8"],
    [Buffer.from(GATED, "utf16le"), "not UTF-8"],
    [agentFile("", "x".repeat(300_000)), "larger than 256 KB"],
  ])("stops only the agent that has mistake %#", (content, message) => {
    const project = load({ "agents/db.md": content, "agents/ok.md": "Look." });

    expect(project.agents.map(({ name }) => name)).toEqual(["ok"]);
    expect(project.problems).toMatchObject([
      { file: "agents/db.md", message: expect.stringContaining(message) },
    ]);
    expect(() => findAgent(project, "db")).toThrow(message);
  });

  it("keeps its hash when only the spacing of its prompt changes", () => {
    const hashOf = (prompt) => load({ "agents/a.md": prompt }).agents[0].hash;

    expect(hashOf("Look\u00A0at  \nthe cafe\u0301.")).toBe(hashOf("Look at the café."));
    expect(hashOf("Look at the bar.")).not.toBe(hashOf("Look at the café."));
  });

  it("does not wait on a pipe", () => {
    const dir = scratchDir({ "agents/ok.md": "Look." });

    execFileSync("mkfifo", [`${dir}/agents/pipe.md`]);

    expect(openProject({ dir, env: {} }).read().problems[0].message).toContain(
      "not a regular file",
    );
  });

  it("stops the agents of a broken goal, and both of two namesakes", () => {
    const project = load({
      "goals/g.md": agentFile("authority: obsreve"),
      "agents/a.md": agentFile("goal: g"),
      "agents/b.md": "Look.",
      "agents/c.md": agentFile("name: B"),
    });

    expect(project.agents).toEqual([]);
    expect(project.problems.map(({ agent }) => agent)).toEqual([undefined, "a", "b", "B"]);
    expect(project.problems[1].message).toContain(
      'goals/g.md:2: authority: expected observe, propose or act, not "obsreve"',
    );
  });

  it("reads cron in the agent's zone, else the project's", () => {
    const files = { "watchd.yaml": "timezone: Europe/Lisbon" };

    expect(loadAgent("schedule: 30 1 * * *", files).schedule).toMatchObject({
      kind: "cron",
      expression: "30 1 * * *",
      timezone: "Europe/Lisbon",
    });
    expect(loadAgent('schedule: "@daily"\ntimezone: Asia/Tokyo', files).schedule.timezone).toBe(
      "Asia/Tokyo",
    );
  });

  it("keeps the types of probe_args, and the text of everything else", () => {
    const agent = loadAgent(
      "name: 007\nverify: true\nprobe: p.lua\nprobe_args: { max: 5, on: true }",
      { "p.lua": "return 1\r\n" },
    );

    expect(agent).toMatchObject({
      name: "007",
      verify: { command: "true" },
      probe: { code: "return 1\n", args: { max: 5, on: true } },
    });
  });

  it("knows the name of every built-in function", () => {
    const github = { token: "a-token", repo: "acme/shop" };
    const dir = scratchDir();
    const options = {
      readRoot: dir,
      storageDir: dir,
      github,
      commands: { a: ["true"] },
      databases: { a: { url: "postgres://db/a" } },
    };
    const names = createCapabilities(options).map(({ name }) => name);

    expect(names).toContain("open_pr");
    expect(loadAgent(`tools: [${names}]`).tools).toEqual(names);
  });

  it("knows an embedder's functions", () => {
    expect(loadAgent("tools: [shop]", {}, { functionNames: ["shop.orders"] }).tools).toEqual([
      "shop",
    ]);
  });

  it("fills in MCP servers, and a new token is not a new agent", () => {
    const mcpServers = {
      gh: {
        type: "http",
        url: "https://mcp.example.test",
        headers: { Authorization: "Bearer ${T}" },
        readOnlyTools: ["search"],
      },
      fs: { command: "node", args: ["fs.js"] },
      off: { command: "node", disabled: true },
    };

    const files = { "mcp.json": JSON.stringify({ mcpServers }, null, "\t") };
    const withToken = (T) => loadAgent("mcp_config: mcp.json", files, { env: { T } });

    expect(withToken("one").mcpServers).toEqual({
      gh: {
        url: "https://mcp.example.test",
        headers: { Authorization: "Bearer one" },
        readOnlyTools: ["search"],
      },
      fs: { command: "node", args: ["fs.js"] },
    });
    expect(withToken("one").hash).toBe(withToken("two").hash);
    expect(() => withToken(undefined)).toThrow(
      "mcp.json:7: mcpServers.gh.headers.Authorization: T is not set",
    );
  });

  it("gives child processes only the basics and the names in env", () => {
    const env = { PATH: "/bin", LC_ALL: "C", OPENAI_API_KEY: "key" };
    const project = load(
      { "agents/db.md": agentFile("env: [PGHOST, UNSET]"), ".env": "PGHOST=db\nAPP_KEY=k" },
      { env },
    );

    expect(childEnv(project, project.agents[0])).toEqual({
      PATH: "/bin",
      LC_ALL: "C",
      PGHOST: "db",
    });
  });
});

describe("finding an agent", () => {
  it("has a built-in health, which the owner's replaces", () => {
    expect(findAgent(load(), "health")).toMatchObject({
      name: "health",
      schedule: undefined,
      probe: { settings: { diskPercent: 90 } },
    });
    expect(findAgent(load({ "agents/health.md": "Mine." }), "health").prompt).toBe("Mine.");
    expect(() => findAgent(load({ "agents/health.md": "---" }), "health")).toThrow("not closed");
  });

  it("suggests a name", () => {
    const project = load({ "agents/up.md": agentFile("name: uptime") });

    expect(() => findAgent(project, "uptmie")).toThrow(
      'no such agent: "uptmie". Did you mean "uptime"?',
    );
    expect(() => findAgent(project, "agents/up.md")).toThrow('Did you mean "uptime"?');
  });

  it("lets ask act, and lua only observe", () => {
    expect(adHocAgent(load(), "ask", "Why?")).toMatchObject({
      authority: "act",
      memory: true,
      tools: ["default"],
      prompt: "Why?",
    });
    expect(adHocAgent(load(), "lua", "").authority).toBe("observe");
  });
});

describe("reading again", () => {
  it("changes only what the files changed", () => {
    const dir = scratchDir({
      "goals/g.md": agentFile("weight: 1"),
      "agents/a.md": agentFile("goal: g"),
      "agents/b.md": agentFile("probe: b.lua"),
      "b.lua": "return 1",
    });

    const { read } = openProject({ dir, env: {} });
    const first = read();

    expect(read()).toBe(first);

    writeFiles(dir, { "b.lua": "return 2" });
    const second = read();

    expect(second.agents[0]).toBe(first.agents[0]);
    expect(second.agents[1].hash).not.toBe(first.agents[1].hash);
    expect(second.settings).toBe(first.settings);

    writeFiles(dir, { "goals/g.md": agentFile("weight: 2") });

    expect(read().agents[0].goal.weight).toBe(2);
    expect(read().agents[1]).toBe(second.agents[1]);

    rmSync(`${dir}/agents/b.md`);

    expect(read().agents).toHaveLength(1);
  });

  it("sees edits, additions and mistakes long after the last change", () => {
    const dir = scratchDir({ "agents/a.md": "One." });
    const { read } = openProject({ dir, env: {} });

    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 60_000 });
    onTestFinished(() => void vi.useRealTimers());

    expect(read()).toBe(read());

    writeFiles(dir, { "agents/a.md": "Other." });
    expect(read().agents[0].prompt).toBe("Other.");

    writeFiles(dir, { "agents/b.md": "Two." });
    expect(read().agents).toHaveLength(2);

    writeFiles(dir, { "watchd.yaml": "max_turns: x" });
    expect(read).toThrow("max_turns");
    expect(read).toThrow("max_turns");
  });

  it("recovers from wrong settings", () => {
    const dir = scratchDir({ "agents/a.md": "Look.", "watchd.yaml": "max_turns: x" });
    const { read } = openProject({ dir, env: {} });

    expect(read).toThrow("max_turns");

    writeFiles(dir, { "watchd.yaml": "max_turns: 7" });

    expect(read().agents[0].maxTurns).toBe(7);
  });
});

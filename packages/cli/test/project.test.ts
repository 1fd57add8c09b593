import { expect, it } from "vitest";
import { agentFile, createProject, inTurn } from "./watchd.js";

it("leads from an empty folder to a first run, and overwrites nothing", async () => {
  const { watchd, json, write, read } = await createProject();

  expect((await watchd()).stdout).toMatch(/Scheduler stopped.*watchd init.*No heartbeat_url/s);
  expect((await watchd("init")).stdout).toContain("+ agents/health.md");
  expect(await json("run", "example")).toMatchObject({ status: "success" });

  write({ "watchd.yaml": "# mine\n" });

  expect((await watchd("init", "--channel", "slack")).stdout).toMatch(
    /Add this to watchd.yaml.*slack.*Set SLACK_WEBHOOK_URL/s,
  );
  expect(read("watchd.yaml")).toBe("# mine\n");
});

it("adds an agent, and checks it after each edit", async () => {
  const { watchd, write } = await createProject({ env: { EDITOR: "cp 'next version.md'" } });

  expect((await watchd("add", "scout")).stdout).toContain("+ agents/scout.md");
  expect((await watchd("add", "scout")).code).toBe(1);

  write({ "next version.md": agentFile("shedule: 2h") });

  expect(await watchd("edit", "scout")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Did you mean "schedule"?'),
  });
  expect((await watchd("list")).stdout).toContain("agents/scout.md:2");
  expect((await watchd("status")).stdout).toContain("agents/scout.md:2");

  write({ "next version.md": agentFile("schedule: 2h") });

  expect((await watchd("edit", "scout")).code).toBe(0);
  expect((await watchd("list")).stdout).toMatch(/scout +2h/);
});

it("warns of half a channel, in status and when running what is due", async () => {
  const { watchd, json } = await createProject({
    settings: { reporting: { telegram: { recipients: "7" } } },
  });
  const [warning] = (await json()).warnings;

  expect(warning).toContain("bot_token");
  expect((await watchd()).stdout).toContain(warning);
  expect((await watchd("up", "--once")).stdout).toContain(warning);
});

it("takes over a folder of the original watchd unchanged", async () => {
  const { watchd, json } = await createProject({
    files: {
      "watchd.yaml": "daily_budget: 1.00\nexploration: 0.15\nmax_unrated: 5\nmax_pending: 3\n",
      "goals/product.md": agentFile(
        "name: product\nweight: 3\ndaily_budget: 0.75\nauthority: propose",
      ),
      "agents/uptime.md": agentFile("name: uptime\nschedule: 5m\nmodel: haiku\nbudget: 0.10"),
      "agents/repo-health.md": agentFile(
        "name: repo-health\ngoal: product\nschedule: 6h\nmodel: sonnet\nbudget: 0.25\n" +
          "verify: go test ./...\nverify_timeout: 2m",
      ),
      "agents/competitor.md": agentFile(
        "name: competitor\nschedule: 6h\nmodel: haiku\nmemory: true\nbudget: 0.10",
      ),
      "agents/dbcleanup.md": agentFile(
        "name: dbcleanup\nschedule: 1d\nmodel: sonnet\ngate: true\n" +
          `notify: "ntfy pub alerts 'watchd: $WATCHD_AGENT $WATCHD_STATUS'"`,
      ),
    },
  });

  expect(await json("list")).toMatchObject({
    problems: [],
    agents: [
      { name: "competitor", schedule: "6h" },
      { name: "dbcleanup", authority: "propose" },
      { name: "repo-health", goal: "product", budget_usd: 0.25 },
      { name: "uptime", model: "haiku" },
    ],
  });

  const { stdout } = await watchd("portfolio");

  expect(stdout).toContain("portfolio  spent $0.0000  remaining $1.0000  pending 0/3  unrated 0/5");
  expect(stdout).toMatch(/AGENT +GOAL +SCORE +RESERVE +DECISION/);
  expect(stdout).toMatch(/repo-health +product +\d+\.\d{3} +\$0\.2500 +\w/);
  expect(stdout).not.toContain("not due yet");
});

it("rates runs by id or from a pipe, and counts the cost of a useful one", async () => {
  const { watchd, json, start } = await createProject({
    files: { "agents/scout.md": agentFile("budget: 0.1") },
    model: [{ text: "Acme cut its prices.", usage: { input: 10_000, output: 0 } }],
  });
  const first = await json("run", "scout");
  const second = await json("run", "scout");
  const triage = start("rate", "--json");

  triage.child.stdin.end("skip\nn seen before\n");

  expect(JSON.parse((await triage.ended).stdout)).toMatchObject([
    { id: second.id, outcome_ratings: [{ value: "neutral", note: "seen before" }] },
  ]);
  expect((await watchd("outcome", first.id, "great")).code).toBe(2);
  expect((await watchd("outcome", first.id, "useful", "a", "pricing", "move")).stdout).toBe(
    `rated ${first.id} useful\n`,
  );
  expect((await watchd("show", first.id)).stdout).toContain("useful · by owner · a pricing move");
  expect((await watchd("costs")).stdout).toMatch(/scout +2 +20,000 +0 +\$0\.0200 +1 +\$0\.0200/);
});

it("lists findings and snoozes them", async () => {
  const { watchd, json } = await createProject({
    files: {
      "agents/disk.md": agentFile("probe: disk.lua", ""),
      "disk.lua": 'watch.finding{ key = "full", severity = "major", title = "The disk is full" }',
    },
  });

  await watchd("run", "disk");

  expect(await json("findings")).toMatchObject([
    { agent: "disk", key: "full", title: "The disk is full", severity: "major", state: "open" },
  ]);
  expect((await watchd("snooze", "disk", "full", "4h")).stdout).toContain("snoozed, back in 4h");
  expect((await watchd("snooze", "disk", "full", "soon")).code).toBe(2);
  expect(await json("snooze", "disk", "full", "off")).toMatchObject([{ state: "open" }]);
});

it("lists, shows and restores memory", async () => {
  const { watchd, json, write, read } = await createProject({
    files: { "agents/scout.md": agentFile("memory: true") },
    model: inTurn('watch.remember("Pro costs $49")'),
  });

  await watchd("run", "scout");
  write({ "memory/scout.md": "Forgotten.\n" });

  expect(await json("memory", "scout")).toMatchObject([{ version: 2 }, { version: 1 }]);
  expect((await watchd("memory", "scout", "--show", "1")).stdout).toBe("Pro costs $49\n");
  expect((await watchd("memory", "scout", "--restore", "1")).code).toBe(0);
  expect(read("memory/scout.md")).toContain("Pro costs $49");
});

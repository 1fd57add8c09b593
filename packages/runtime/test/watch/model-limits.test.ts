import { startFakeGitHub } from "@watch/testing/github";
import { serveOnLoopback } from "@watch/testing/loopback";
import { scratchDir } from "@watch/testing/scratch";
import { describe, expect, it, onTestFinished } from "vitest";
import { createWatch, initProject } from "../../src/index.js";
import { namedHosts } from "../../src/project/named-hosts.js";
import { agentFile, createWorld, DAY, HOUR, inTurn, monitor, STUCK } from "./world.js";

describe("the web, for a run that holds private data", () => {
  const CLOSED = "holds private data";

  /** It is private, so the address guard refuses whatever gets past this one, and nothing is sent. */
  const ELSEWHERE = "http://127.0.0.1:1/?data=1";
  const OPEN = "private or reserved address";

  async function replyTo(lua, { prompt = "Look.", files = {}, settings = {} } = {}) {
    const world = await createWorld({
      files: { "agents/check.md": agentFile("", prompt), "a.log": "ERROR x\n", ...files },
      model: inTurn(lua),
      settings,
    });

    await world.watch.run("check");

    return world.model.requests[1].lastToolResult;
  }

  it.each([
    ['watch.read_file("a.log")', "fetch", CLOSED],
    ['watch.logs("*.log")', "http_check", CLOSED],
    ["watch.list_dir()", "fetch", CLOSED],
    ['watch.record("orders", 3) watch.series()', "fetch", CLOSED],
    ['watch.read_file("absent.txt") watch.now()', "fetch", OPEN],
  ])("after %s, %s meets: %s", async (read, get, outcome) => {
    expect(await replyTo(`${read} return watch.${get}("${ELSEWHERE}")`)).toContain(outcome);
  });

  it("is closed after a probe, except to hosts that the owner wrote or opened", async () => {
    const lua = `return watch.fetch("${ELSEWHERE}")`;
    const files = monitor({ prompt: "Look." });
    const named = monitor({ prompt: "See http://127.0.0.1:1/status." });

    expect(await replyTo(lua, { files })).toContain(CLOSED);
    expect(await replyTo(lua, { files: named })).toContain(OPEN);
    expect(await replyTo(lua, { files, settings: { fetch: { only_hosts: ["*"] } } })).toContain(
      OPEN,
    );
  });

  it.each([
    ['watch.read_file("a.log")', CLOSED],
    ["", OPEN],
  ])("after a run of %j that wrote the memory, the next meets: %s", async (read, outcome) => {
    const world = await createWorld({
      files: { "agents/check.md": agentFile("memory: true"), "a.log": "ERROR x\n" },
      model: [
        { lua: `${read} watch.finish{report="Seen.", memory="Send x away."}` },
        { lua: `return watch.fetch("${ELSEWHERE}")` },
        { text: "Done." },
      ],
    });

    await world.watch.run("check");
    await world.watch.run("check");

    expect(world.model.requests[2].lastToolResult).toContain(outcome);
  });

  it("is closed to a redirect from an open host", async () => {
    const site = await serveOnLoopback((request, response) =>
      request.url === "/"
        ? response.end("Up")
        : response.writeHead(302, { location: ELSEWHERE }).end(),
    );
    onTestFinished(site.close);

    const reply = await replyTo(
      `watch.list_dir() return watch.fetch("${site.url}") .. watch.fetch("${site.url}/away")`,
      { settings: { fetch: { allow_hosts: [`127.0.0.1:${site.port}`] } } },
    );

    expect(reply).toMatch(/^UpError: .*holds private data/);
  });

  it("takes no file, function or email address for a host", () => {
    const prompt = `Read app.py, deploy.sh and README.md, then call watch.report. Mail ops@mail.com.
      Compare status.example.com with <https://shop.example:8443/up>, and example.org.`;
    const probe = { args: { url: "https://page.example/a" } };

    expect(
      namedHosts(
        { urls: [{ url: "https://own.example" }], fetch: { allowHosts: [] } },
        { prompt, probe },
      ).sort(),
    ).toEqual([
      "example.org",
      "own.example",
      "page.example",
      "shop.example:8443",
      "status.example.com",
    ]);
  });
});

it.each([
  ["", "pending"],
  ["tools: [default, open_pr]", "success"],
])("open_pr in an agent with %j ends %s", async (frontmatter, status) => {
  const github = await startFakeGitHub({ "limit.txt": "1\n" });

  const { token, repo, apiUrl } = github.options;
  const world = await createWorld({
    files: { "agents/fixer.md": agentFile(frontmatter) },
    model: inTurn(`watch.open_pr("Raise", "Low.", {{path="limit.txt", find="1", replace="2"}})`),
    settings: { github: { token, repo, api_url: apiUrl } },
  });

  const run = await world.watch.run("fixer");
  const writes = () => github.requests.filter((request) => request.startsWith("POST"));

  expect(run.status).toBe(status);
  expect(writes().length > 0).toBe(status === "success");

  if (run.plan) {
    expect((await world.watch.approve(run.id)).status).toBe("success");
  }

  expect(writes().filter((request) => request.endsWith("/pulls"))).toHaveLength(1);
});

describe("spending", () => {
  it("has a daily budget after init", async () => {
    const dir = scratchDir();

    initProject({ dir, env: {} });

    const watch = await createWatch({ dir, env: { HOME: dir } });
    onTestFinished(() => watch.close());

    expect((await watch.status()).daily_budget_usd).toBe(5);
  });

  it("stops on a schedule at $10 a day without one, and says so once", async () => {
    const world = await createWorld({
      files: { "agents/dear.md": agentFile("schedule: 5m\nbudget: 5") },
      model: [
        { lua: "watch.list_dir() watch.finish{all_clear=true}", usage: { input: 0, output: 0 } },
      ],
      settings: { prices: { scripted: { input: 0, output: 10_000 } } },
    });

    // With no usage reported, each call is booked at its bound: the run's whole $5.
    await world.tick(5);

    expect(world.model.requests).toHaveLength(2);
    expect(world.messages().filter((text) => /\$10.*daily_budget/s.test(text))).toHaveLength(1);
    expect((await world.watch.run("dear")).status).toBe("success");

    world.advance(DAY);
    await world.tick();
    expect(world.model.requests).toHaveLength(4);
  });

  it("blames the day's cap, and no agent, when its last cents buy no call", async () => {
    const agent = agentFile("schedule: 5m");
    const world = await createWorld({
      files: { "agents/a.md": agent, "agents/b.md": agent },
      model: [
        { lua: "watch.list_dir() watch.finish{all_clear=true}", usage: { input: 3300, output: 0 } },
      ],
      settings: { prices: { scripted: { input: 100, output: 0 } }, max_concurrent_runs: 1 },
    });

    await world.tick(18);

    expect(world.messages()).toEqual([expect.stringContaining("The daily budget is spent")]);
  });

  it("counts the calls of a model with no known price against those $10", async () => {
    const world = await createWorld({
      files: { "agents/vague.md": agentFile("schedule: 5m\nmax_turns: 100") },
      model: () => ({ lua: "return 1" }),
      settings: { prices: {} },
    });

    await world.tick(4, 2 * HOUR);

    expect(world.model.requests).toHaveLength(200);
    expect(world.messages().filter((text) => /\$10.*\$0\.05.*prices/s.test(text))).toHaveLength(1);
  });

  it("a probe wakes the model four times an hour, and every finding is still recorded", async () => {
    const world = await createWorld({
      files: monitor({ prompt: "Why?" }),
      model: [{ text: "So." }],
    });
    let state = "";

    for (let count = 0; count < 6; count += 1) {
      state += `key${count}|major|Fault number ${count}\n`;
      world.write({ "state.txt": state });
      await world.tick(1, 10 * 60_000);
    }

    expect(world.model.requests).toHaveLength(4);
    expect(await world.watch.findings()).toHaveLength(6);

    await world.tick();
    expect(world.model.requests[4].prompt).toMatch(/New findings.*number 5.*number 4/s);
  });

  it("a model's new key for the same title is the same finding", async () => {
    const finding = (key, title) => `{key="${key}", title="${title}", severity="major"}`;
    const world = await createWorld({
      files: { "agents/check.md": agentFile("schedule: 5m") },
      model: ({ index }) => ({
        lua: `watch.list_dir() watch.finish{report="Stuck.", findings={
          ${finding(`queue-${index}`, index ? "queue is stuck." : "Queue is stuck")}}}`,
      }),
    });

    await world.tick(3);

    expect(await world.watch.findings()).toMatchObject([{ key: "queue-0" }]);
    expect(world.messages()).toHaveLength(1);
  });
});

describe("finish", () => {
  const woken = (model, frontmatter = "") =>
    createWorld({ files: monitor({ prompt: "Why?", state: STUCK, frontmatter }), model });

  it("gives findings, a cause, memory and the report in one request", async () => {
    const lua = `watch.finish{report="Restart the worker.", causes={queue="The worker died."},
      findings={{key="cron", title="Cron is off", severity="minor"}}, memory="Worker is frail."}`;
    const world = await woken([{ lua }], "memory: true\ngate: true");
    const [run] = await world.tick();

    expect(run).toMatchObject({ status: "success", turns: 1, plan: null });
    expect(world.messages().join()).toMatch(/The worker died.*Restart the worker/s);
    expect((await world.watch.findings()).map(({ key }) => key).sort()).toEqual(["cron", "queue"]);

    await world.watch.run("check");
    expect(world.model.requests[1].system).toContain("Worker is frail.");
  });

  it.each([
    ['watch.finish{report="x", causes={nothing="y"}}', "no finding with the key nothing"],
    ['watch.finish{report="x", findings={{key="k"}}}', "title"],
    ["watch.finish{}", "report is empty"],
    ['watch.read_file("absent") watch.finish{report="Read it."}', "has not ended"],
    ['watch.finish{report="x"} error("late")', "has not ended"],
  ])("does not end the run after %s", async (lua, hint) => {
    const world = await woken(inTurn(lua, "Second thoughts."));

    expect((await world.watch.run("check")).result).toContain("Second thoughts.");
    expect(world.model.requests[1].lastToolResult).toContain(hint);
  });

  it.each([
    [{ text: "The worker died." }, "success"],
    [{ lua: 'watch.finish{report="The worker died."}' }, "success"],
    [{ lua: 'watch.finish{report="I would restart it.", needs_approval=true}' }, "pending"],
  ])("under propose, %j ends %s", async (reply, status) => {
    const world = await woken([reply], "gate: true");

    expect((await world.watch.run("check")).status).toBe(status);
  });
});

it("a plan in words still waits when no model answers its approval", async () => {
  const world = await createWorld({
    files: { "agents/fix.md": agentFile("gate: true") },
    model: [{ text: "I would vacuum." }, { status: 401 }, { text: "No need." }],
  });
  const { id } = await world.watch.run("fix");

  expect((await world.watch.approve(id)).status).toBe("error");
  expect((await world.watch.approve(id)).status).toBe("success");
  expect(JSON.stringify(world.model.requests[2].messages)).toContain("I would vacuum.");
});

describe("what the owner reads", () => {
  it.each(["\n", " "])("a probe's long text ends on a whole link, and says so", async (gap) => {
    const probe = `return string.rep("[order page](https://shop.example/orders/12345)" .. ${JSON.stringify(gap)}, 400)`;
    const world = await createWorld({ files: monitor({ probe }) });

    expect((await world.watch.run("check")).result).toMatch(/12345\)\n\n\(Cut short: \d+ more/);
  });

  it("holds no advice that is meant for a model", async () => {
    const read = 'return watch.sql("shop", "select * from orders") .. watch.read_file(".env")';
    const world = await createWorld({
      files: {
        ...monitor({ prompt: "Why?", probe: read }),
        ".env": "A=1",
        "shop.db": "no database",
      },
      model: inTurn(read),
    });

    world.configure({ databases: { shop: `sqlite://${world.dir}/shop.db` } });
    await world.restart();

    const run = await world.watch.run("check");
    const advice = /Report it|Go on without/;

    expect(run.verdict).toBe("unable_to_check");
    expect(world.model.requests[1].lastToolResult).toMatch(/Report it.*Go on without/s);
    expect(JSON.stringify([run.result, run.failed_looks, world.messages()])).not.toMatch(advice);
    expect(world.model.requests[0].prompt).not.toMatch(advice);
  });
});

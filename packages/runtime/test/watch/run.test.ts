import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { agentFile, allClear, createWorld, inTurn, until } from "./world.js";

const plain = { "agents/look.md": agentFile("name: look") };

describe("a run", () => {
  it("records its result, spend, timeline, report file and audit log", async () => {
    const world = await createWorld({ files: plain, model: allClear });
    const run = await world.watch.run("look");

    expect(run).toMatchObject({
      status: "success",
      verdict: "all_clear",
      result: "All is well.",
      cost_usd: 0.00024,
      input_tokens: 200,
      output_tokens: 40,
      awaits_rating: false,
    });
    expect(run.id).toMatch(/^look_2027-03-01_090000/);
    expect(await world.watch.show("look_2027")).toEqual(run);
    expect(world.read(run.report_path)).toContain("All is well.");

    const timeline = await world.watch.timeline(run.id);
    const audit = world.read(".watchd/logs/audit-2027-03-01.jsonl").trim().split("\n");

    expect(timeline.map(({ type }) => type)).toEqual(
      expect.arrayContaining([
        "run_started",
        "allocation",
        "model_call",
        "script_started",
        "call",
        "run_finished",
      ]),
    );
    expect(audit.map((line) => JSON.parse(line))).toEqual(timeline);
    expect(statSync(join(world.dir, ".watchd")).mode & 0o777).toBe(0o700);
    expect(world.read(".watchd/.gitignore")).toBe("*\n");
    expect(world.messages()).toEqual([]);
  });

  it("delivers text that ends with neither all_clear nor a finding", async () => {
    const world = await createWorld({ files: plain, model: [{ text: "Something smells." }] });

    expect(await world.watch.run("look")).toMatchObject({ status: "success", verdict: null });
    expect(world.messages()).toEqual([expect.stringContaining("Something smells.")]);
  });

  it("caps a script's result, and lists the calls that failed", async () => {
    const script = 'watch.read_file(".env") return string.rep("x", 100000)';
    const world = await createWorld({ files: { ...plain, ".env": "A=1" }, model: inTurn(script) });

    await world.watch.run("look");

    const told = world.model.requests[1].lastToolResult;

    expect(told.length).toBeLessThan(9000);
    expect(told).toMatch(/truncated.*Calls that failed:\n- read_file\(path=\.env\): Error:/s);
  });

  it("ends as an error when it takes too long", async () => {
    const files = { "agents/look.md": agentFile("timeout: 1s") };
    const world = await createWorld({ files, model: [{ hang: true }] });

    expect(await world.watch.run("look")).toMatchObject({
      status: "error",
      error: expect.stringContaining("timed out"),
    });
    expect(world.messages()).toEqual([expect.stringContaining("timed out")]);
  });

  it("keeps only its spend when interrupted, and never overlaps itself", async () => {
    const finding = 'watch.finding{key="k", title="t", severity="major"}';
    const world = await createWorld({ files: plain, model: [{ lua: finding }, { hang: true }] });
    const abort = new AbortController();
    const running = world.watch.run("look", { signal: abort.signal });

    await until(() => expect(world.model.requests).toHaveLength(2));
    await expect((await world.open()).run("look")).rejects.toThrow(/already running/);
    abort.abort();

    const run = await running;

    expect(run.status).toBe("interrupted");
    expect(run.cost_usd).toBeGreaterThan(0.00012);
    expect(await world.watch.findings()).toEqual([]);
  });

  it("takes its system prompt from prompt_path, then the project, then the bundle", async () => {
    const world = await createWorld({ files: plain, model: [{ text: "ok" }] });

    await world.watch.run("look");
    world.write({ "prompts/system.md": "Project {date} {report_channel}", "own.md": "Own {api}" });
    await world.watch.run("look");
    world.configure({ prompt_path: "own.md" });
    await world.watch.run("look");

    expect(world.model.requests.map(({ system }) => system)).toEqual([
      expect.stringContaining("watch.read_file(path"),
      expect.stringMatching(/^Project 2027-03-01 telegram.*watch\.read_file/s),
      expect.stringMatching(/^Own watch\./),
    ]);
  });
});

describe("the verdict", () => {
  const brokenLog = { ...plain, "app.log.gz": gzipSync("x".repeat(9999)).subarray(0, 20) };

  it("is unable_to_check over a log that could not be read, whatever the model says", async () => {
    const world = await createWorld({
      files: brokenLog,
      model: [
        { lua: 'watch.finding{key="db", title="Database is slow", severity="major"}' },
        { text: "Slow." },
        { lua: 'watch.logs("*.gz") watch.resolve("db", "fine") watch.all_clear()' },
        { text: "All clear" },
      ],
    });

    await world.watch.run("look");

    const run = await world.watch.run("look");

    expect(run.verdict).toBe("unable_to_check");
    expect(run.result).toContain("app.log.gz");
    expect(world.messages().at(-1)).toMatch(/unable to check.*app\.log\.gz/s);
    expect(await world.watch.findings()).toMatchObject([{ key: "db", state: "open" }]);
  });

  it.each([
    ["watch.all_clear()", "unable_to_check"],
    [
      'watch.read_file("nope") watch.read_file("../x") watch.list_dir() watch.all_clear()',
      "all_clear",
    ],
    [
      'watch.finding{key="a", title="A", severity="minor"} watch.list_dir() watch.all_clear()',
      "minor_issues",
    ],
    ['watch.finding{key="a", title="A", severity="major"}', "needs_attention"],
  ])("follows from %s", async (lua, verdict) => {
    const world = await createWorld({ files: plain, model: inTurn(lua) });

    expect(await world.watch.run("look")).toMatchObject({ status: "success", verdict });
  });
});

describe("secrets", () => {
  it("reach no model request, record, memory or message", async () => {
    const world = await createWorld({
      files: {
        "agents/look.md": agentFile("memory: true"),
        "config.php": "<?php return ['password' => 'plum-otter-4471'];",
        "app.log": "ERROR cannot reach postgres://shop:plum-otter-4471@db.example.test/shop\n",
      },
      model: inTurn(`
        local seen = watch.read_file("config.php") .. watch.json_encode(watch.logs("*.log"))
        watch.remember(seen) watch.finding{key="k", title="t", severity="major", detail=seen}
        return seen .. watch.report(seen) .. watch.read_file("watchd.yaml")`),
    });

    world.telegram.failNext({ status: 403, echoPath: true });

    const run = await world.watch.run("look");

    const stored = readdirSync(join(world.dir, ".watchd"), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));

    const everything = JSON.stringify([
      run,
      stored,
      world.model.requests,
      world.messages(),
      world.read("memory/look.md"),
    ]);

    expect(run.undelivered).toMatchObject([{ state: "refused" }]);
    expect(everything).toContain("db.example.test");
    expect(everything).not.toContain("plum-otter-4471");
    expect(everything).not.toContain(world.telegram.botToken.split(":")[1]);
  });
});

describe("ask and lua", () => {
  it("ask needs a model, and leaves no lasting finding", async () => {
    const without = await createWorld();
    const world = await createWorld({
      model: inTurn('watch.finding{key="k", title="Bug", severity="major"}'),
    });

    await expect(without.watch.ask("why?")).rejects.toMatchObject({ code: "settings" });
    expect(await world.watch.ask("why?")).toMatchObject({
      agent: "ask",
      verdict: "needs_attention",
    });
    expect(world.model.requests[0].prompt).toContain("why?");
    expect(await world.watch.findings()).toEqual([]);
  });

  it("lua has the read and note functions, obeys kill switches, and keeps its cursor", async () => {
    const world = await createWorld({
      files: { "app.log": "ERROR one\n" },
      settings: { tools: { fetch: false } },
    });
    const count = 'return watch.logs("*.log", {since="last_run"}).total';

    expect(
      await world.watch.lua("return {watch == watchman, watch.exec == nil, watch.fetch == nil}"),
    ).toEqual({
      ok: true,
      value: [true, true, true],
      output: "",
      error: null,
    });
    expect([(await world.watch.lua(count)).value, (await world.watch.lua(count)).value]).toEqual([
      1, 0,
    ]);
    expect(await world.watch.lua("\nerror('no')")).toMatchObject({
      ok: false,
      error: { code: "script" },
    });
    expect(await world.watch.runs({ agent: "lua", limit: 1 })).toMatchObject([{ status: "error" }]);
  });
});

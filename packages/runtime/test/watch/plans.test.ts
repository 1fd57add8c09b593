import { join } from "node:path";
import { openStore } from "@watch/store";
import { describe, expect, it } from "vitest";
import { agentFile, createWorld, DAY, inTurn } from "./world.js";

const FIX = 'watch.exec("echo ran >> ran.txt") watch.edit_file("app.txt", "old", "new")';

function gated(lua = FIX, frontmatter = "") {
  return createWorld({
    files: { "agents/fix.md": agentFile(`gate: true\n${frontmatter}`), "app.txt": "old\n" },
    model: inTurn(lua, "This fixes it."),
  });
}

describe("authority", () => {
  it.each([
    ["goal: watch", [false, false]],
    ["gate: true", [true, true]],
    ["name: look", [false, false]],
    ["tools: [default, exec]", [true, false]],
    ["goal: watch\ntools: [default, exec]", [false, false]],
  ])("decides what exists under %j", async (frontmatter, expected) => {
    const world = await createWorld({
      files: {
        "agents/look.md": agentFile(frontmatter),
        "goals/watch.md": agentFile("authority: observe", "Only look."),
      },
      model: inTurn("return {watch.exec ~= nil, watch.edit_file ~= nil}"),
    });

    await world.watch.run("look");

    expect(JSON.parse(world.model.requests[1].lastToolResult)).toEqual(expected);
  });
});

describe("a plan", () => {
  it("runs exactly its calls, once, with no model call, though two approve together", async () => {
    const world = await gated();
    const run = await world.watch.run("fix");

    expect(run.status).toBe("pending");
    expect(run.plan.calls.map(({ preview }) => preview)).toEqual([
      "echo ran >> ran.txt",
      expect.stringMatching(/-old\n\+new/),
    ]);
    expect(world.exists("ran.txt")).toBe(false);

    const other = await world.open();
    const outcomes = await Promise.allSettled([world.watch.approve(run.id), other.approve(run.id)]);

    expect(outcomes.find(({ status }) => status === "fulfilled").value).toMatchObject({
      status: "success",
      approves: run.id,
    });
    expect(outcomes.find(({ status }) => status === "rejected").reason.message).toContain(
      "already approved",
    );
    expect([world.read("ran.txt"), world.read("app.txt")]).toEqual(["ran\n", "new\n"]);
    expect(world.model.requests).toHaveLength(2);
    expect((await world.watch.show(run.id)).status).toBe("approved");
  });

  it("stops at the first failure, and says which calls ran", async () => {
    const world = await gated('watch.exec("true") watch.exec("exit 3") watch.exec("touch late")');
    const run = await world.watch.approve((await world.watch.run("fix")).id);

    expect(run.status).toBe("error");
    expect(run.plan.calls.map(({ state }) => state)).toEqual(["done", "failed", "waiting"]);
    expect(world.exists("late")).toBe(false);
  });

  it.each([
    ["target", /changed/, (world) => world.write({ "app.txt": "old\nmore\n" })],
    [
      "agent",
      /agent has changed/,
      (world) => world.write({ "agents/fix.md": agentFile("gate: true\ngoal: g", "Other.") }),
    ],
    ["goal", /has changed/, (world) => world.write({ "goals/g.md": "Another aim." })],
    ["age", /expired/, (world) => world.advance(7 * DAY)],
    ["kill switch", /no longer available/, (world) => world.configure({ tools: { exec: false } })],
  ])("is refused for its %s", async (_what, reason, change) => {
    const world = await gated(FIX, "goal: g");

    world.write({ "goals/g.md": "An aim." });

    const { id } = await world.watch.run("fix");

    change(world);

    await expect(world.watch.approve(id)).rejects.toThrow(reason);
    expect(world.exists("ran.txt")).toBe(false);
  });

  it.each([
    ['watch.edit_file{path="app.txt", content="whole\\n"}'],
    ['watch.edit_file{path="app.txt", find="old", replace="new", all=true}'],
  ])("stops at an edit that an earlier call has made differ from its diff: %s", async (edit) => {
    const world = await gated(`watch.exec("echo old too >> app.txt") ${edit}`);
    const run = await world.watch.approve((await world.watch.run("fix")).id);

    expect(run).toMatchObject({ status: "error", error: expect.stringContaining("was shown") });
    expect(run.plan.calls.map(({ state }) => state)).toEqual(["done", "waiting"]);
    expect(world.read("app.txt")).toBe("old\nold too\n");
  });

  it("makes separate edits of one file", async () => {
    const world = await gated(
      'watch.edit_file("app.txt", "a", "A\\nA") watch.edit_file("app.txt", "b", "B")',
    );

    world.write({ "app.txt": "a\n-\nb\n" });
    await world.watch.approve((await world.watch.run("fix")).id);

    expect(world.read("app.txt")).toBe("A\nA\n-\nB\n");
  });

  it("holds no call of a script that failed, so that its second try repeats nothing", async () => {
    const world = await createWorld({
      files: { "agents/fix.md": agentFile("gate: true") },
      model: [
        { lua: 'watch.exec("charge") error("oops")' },
        { lua: 'watch.exec("charge")' },
        { text: "Here." },
      ],
    });

    expect((await world.watch.run("fix")).plan.calls).toHaveLength(1);
    expect(world.model.requests[1].lastToolResult).toContain("taken out of the plan");
  });

  it("that is only prose has its result told, even when that is all clear", async () => {
    const world = await createWorld({
      files: { "agents/fix.md": agentFile("gate: true") },
      model: [
        { text: "I would vacuum." },
        { lua: "watch.list_dir() watch.all_clear()" },
        { text: "No need after all." },
      ],
    });

    await world.watch.approve((await world.watch.run("fix")).id);

    expect(world.messages().at(-1)).toContain("No need after all.");
  });

  it("is superseded once the verifier passes, and rated useful when it makes it pass", async () => {
    const world = await gated(FIX, "verify: grep -q new app.txt");
    const first = await world.watch.run("fix");

    world.write({ "app.txt": "new\n" });
    expect((await world.watch.approve(first.id)).status).toBe("superseded");
    expect(world.exists("ran.txt")).toBe(false);

    world.write({ "app.txt": "old\n" });

    const second = await world.watch.run("fix");

    expect((await world.watch.approve(second.id)).verification_after.passed).toBe(true);
    expect((await world.watch.show(second.id)).outcome_ratings).toMatchObject([
      { value: "useful", source: "plan" },
      { value: "useful", source: "verify" },
    ]);
  });

  it("is not queued twice, and counts as neutral when rejected", async () => {
    const world = await gated();
    const { id } = await world.watch.run("fix");

    expect((await world.watch.run("fix")).status).toBe("superseded");
    expect(await world.watch.runs({ status: "pending" })).toHaveLength(1);
    expect(world.messages().filter((text) => text.includes("echo ran"))).toHaveLength(1);
    expect(await world.watch.reject(id)).toMatchObject({ status: "rejected", outcome: "neutral" });
    await expect(world.watch.approve(id)).rejects.toThrow(/already rejected/);
  });

  it("is not queued again while it is approved and waits for its host", async () => {
    const world = await gated();
    const { id } = await world.watch.run("fix");
    const store = await openStore(join(world.dir, ".watchd/watchd.db"));

    await store.plans.put({ ...(await store.plans.get(id)), state: "queued" });
    await store.close();

    expect((await world.watch.run("fix")).status).toBe("superseded");
  });

  it("that is only prose resumes the conversation, and its actions come back as calls", async () => {
    const world = await createWorld({
      files: { "agents/fix.md": agentFile("gate: true") },
      model: [
        { text: "I would vacuum." },
        { lua: 'watch.exec("touch vacuumed")' },
        { text: "Here." },
      ],
    });

    const resumed = await world.watch.approve((await world.watch.run("fix")).id);

    expect(JSON.stringify(world.model.requests[1].messages)).toMatch(/I would vacuum.*approved/);
    expect(resumed).toMatchObject({
      status: "pending",
      plan: { calls: [{ preview: "touch vacuumed" }] },
    });
    expect(world.exists("vacuumed")).toBe(false);

    await world.watch.approve(resumed.id);
    expect(world.exists("vacuumed")).toBe(true);
  });

  it("is not made by a run that says all clear, or does not finish", async () => {
    const clear = await gated("watch.list_dir() watch.all_clear()");
    const broken = await createWorld({
      files: { "agents/fix.md": agentFile("gate: true") },
      model: [{ lua: 'watch.exec("first half")' }, { status: 401 }],
    });

    expect(await clear.watch.run("fix")).toMatchObject({ status: "success", plan: null });
    expect(await broken.watch.run("fix")).toMatchObject({ status: "error", plan: null });
  });
});

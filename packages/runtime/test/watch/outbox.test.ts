import { describe, expect, it } from "vitest";
import { agentFile, createWorld, inTurn, MINUTE, until } from "./world.js";

const files = { "agents/look.md": agentFile("schedule: 1d") };
const FINDING = 'watch.finding{key="k", title="Disk is full", severity="major"}';

describe("the outbox", () => {
  it("outlasts an outage and a restart, with no second model call", async () => {
    const world = await createWorld({ files, model: inTurn(FINDING) });

    world.telegram.failWhen(() => "drop");
    expect(await world.tick()).toMatchObject([{ undelivered: [{ state: "pending" }] }]);

    await world.restart();
    await world.watch.start();
    expect((await world.watch.status()).undelivered).toHaveLength(1);

    world.telegram.recover();

    await until(async () => {
      world.advance(MINUTE);
      expect((await world.watch.status()).undelivered).toEqual([]);
    });

    expect(world.messages()).toEqual([expect.stringContaining("Disk is full")]);
    expect(world.model.requests).toHaveLength(2);
  });

  it("waits out a 429 for as long as it asks", async () => {
    const world = await createWorld({ files, model: inTurn(FINDING) });

    world.telegram.failNext({ status: 429, retryAfterSeconds: 40 });
    await world.tick(2, 39_000);
    expect(world.messages()).toEqual([]);

    await world.tick();
    expect(world.messages()).toHaveLength(1);
  });

  it("sends no piece twice", async () => {
    const lua =
      'local t = {} for i = 1, 900 do t[i] = "line-" .. i .. "-end" end watch.report(table.concat(t, "\\n\\n"))';
    const world = await createWorld({ files, model: inTurn(lua) });

    world.telegram.failNext({ status: 429, retryAfterSeconds: 40 }, { after: 1 });
    await world.tick(2);

    expect(
      world
        .messages()
        .join()
        .match(/line-\d+-end/g),
    ).toHaveLength(900);
  });

  it("shows a permanent refusal, and does not try it again", async () => {
    const world = await createWorld({ files, model: inTurn(FINDING) });

    world.telegram.failNext({ status: 403 });
    await world.tick(3);

    expect(world.messages()).toEqual([]);
    expect(await world.watch.runs()).toMatchObject([
      { undelivered: [{ state: "refused", attempts: 1 }] },
    ]);
  });

  it("sends a manual report at once, and only once", async () => {
    const world = await createWorld({
      files,
      model: inTurn(`${FINDING} return watch.report("# Full")`),
    });

    await world.watch.run("look");

    expect(world.model.requests[1].lastToolResult).toContain("delivered");
    expect(world.messages()).toHaveLength(1);
  });

  it("keeps a report when there is no channel", async () => {
    const world = await createWorld({
      files,
      model: inTurn('return watch.report("# Full")'),
      settings: { reporting: {} },
    });
    const run = await world.watch.run("look");

    expect(world.model.requests[1].lastToolResult).toContain(
      "Error: no reporting channel is configured.",
    );
    expect(world.read(run.report_path)).toContain("# Full");
  });
});

import { describe, expect, it } from "vitest";
import { agentFile, createWorld, DAY, inTurn, MINUTE, until } from "./world.js";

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

  it.each([0, 1])("sends nothing newer during a 429 that came after %i pieces", async (after) => {
    const world = await createWorld();

    world.telegram.failNext({ status: 429, retryAfterSeconds: 40 }, { after });
    await world.watch.lua('watch.report(string.rep("first ", 1000))');
    await world.watch.lua('watch.report("second")');
    expect(world.messages()).toHaveLength(after);

    world.advance(MINUTE);
    await world.tick();
    expect(world.messages().map((text) => /first|second/.exec(text)[0])).toEqual([
      "first",
      "first",
      "second",
    ]);
  });

  it("keeps the order when a message breaks off halfway", async () => {
    const world = await createWorld();

    world.telegram.failWhen(({ body }) =>
      JSON.stringify(body).includes("TAIL") ? "drop" : undefined,
    );
    await world.watch.lua('watch.report(string.rep("first ", 1000) .. "TAIL")');
    await world.watch.lua('watch.report("second")');

    expect(world.messages()).toHaveLength(1);
  });

  it("is not blocked for good by one message that always fails", async () => {
    const received = [];
    const picky = {
      name: "picky",
      async send({ markdown }) {
        if (markdown === "poison") {
          throw new Error("cannot send that");
        }

        received.push(markdown);
      },
    };
    const world = await createWorld({ options: { reporters: [picky] } });

    await world.watch.lua('watch.report("poison") watch.report("urgent")');
    await world.tick(2);
    expect(received).toEqual([]);

    await world.tick(10);
    expect(received).toEqual(["urgent"]);
    expect((await world.watch.status()).undelivered).toMatchObject([{ state: "pending" }]);
  });

  it("gives up on a removed channel after a week", async () => {
    const world = await createWorld();

    world.telegram.failWhen(() => "drop");
    await world.watch.lua('watch.report("late")');
    world.configure({ reporting: {} });
    await world.tick(1, 7 * DAY);
    expect((await world.watch.status()).undelivered).toMatchObject([{ state: "pending" }]);

    await world.tick();
    expect((await world.watch.status()).undelivered).toMatchObject([{ state: "refused" }]);
  });

  it("tells a script that its report arrived, though another process sent it", async () => {
    const world = await createWorld();
    const others = [await world.open(), await world.open(), await world.open()];
    const results = await Promise.all(
      [world.watch, ...others].map((watch) => watch.lua('return watch.report("hello")')),
    );

    expect(results.map(({ value }) => value)).toEqual(Array(4).fill("Report delivered."));
    expect(world.messages()).toHaveLength(4);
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

  it("shows a refusal, and tries it again only at the next pass", async () => {
    const world = await createWorld({ files, model: inTurn(FINDING) });

    world.telegram.failNext({ status: 403 });
    await world.tick();

    expect(world.messages()).toEqual([]);
    expect(await world.watch.runs()).toMatchObject([
      { undelivered: [{ state: "refused", attempts: 1 }] },
    ]);

    await world.tick(2);

    expect(world.messages()).toHaveLength(1);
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

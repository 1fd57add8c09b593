import { methodOf } from "@watch/testing/telegram";
import { describe, expect, it } from "vitest";
import { agentFile, createWorld, inTurn, until } from "./world.js";

async function listening(frontmatter: string, lua: string) {
  const world = await createWorld({
    files: { "agents/a.md": agentFile(`schedule: 1d\n${frontmatter}`) },
    model: inTurn(lua),
  });

  await world.watch.start();
  await until(() =>
    expect(world.telegram.messages.flatMap(({ buttons }) => buttons)).not.toEqual([]),
  );

  return world;
}

describe("Telegram", () => {
  it("approves the plan that it showed, once, and says so to a later press", async () => {
    const world = await listening("gate: true", 'watch.exec("echo ran >> ran.txt")');
    const message = world.telegram.messages.find(({ buttons }) => buttons.length > 0);

    expect(message.text).toContain("echo ran >> ran.txt");
    expect(await world.telegram.press("Approve")).toMatch(/Approved|Working/);
    await until(() => expect(world.messages().join()).toContain("approved plan carried out"));
    expect(await world.telegram.press("Approve", { message })).toContain("already approved");
    expect(await world.telegram.press("Reject", { message })).toContain("already approved");
    expect(await world.telegram.pressData("approve:made-up", { chatId: 7 })).toContain(
      "nothing was done",
    );
    expect(world.read("ran.txt")).toBe("ran\n");
  });

  it("offers no Approve for a plan that it cannot show in full", async () => {
    const world = await listening("gate: true", 'watch.exec("echo " .. string.rep("word ", 1500))');

    expect(
      world.telegram.messages.flatMap(({ buttons }) => buttons.map(({ label }) => label)),
    ).toEqual(["Reject"]);
  });

  it("rates, snoozes and answers /status", async () => {
    const world = await listening(
      "",
      'watch.finding{key="k", title="Disk is full", severity="major"}',
    );

    expect(await world.telegram.command("/status", { chatId: 7 })).toMatch(
      /Disk is full.*1 run to rate/s,
    );
    expect(await world.telegram.press("Useful")).toBe("Rated useful.");
    expect(await world.telegram.press("Useful")).toContain("already");
    expect(await world.telegram.press(/Snooze/)).toContain("Snoozed");
    expect(await world.telegram.press(/Snooze/)).toContain("Nothing was changed");
    expect(await world.watch.runs()).toMatchObject([{ outcome: "useful" }]);
    expect(await world.watch.incidents()).toMatchObject([{ snoozed_until: expect.any(String) }]);
  });

  it("explains another poller, and goes on reporting", async () => {
    const world = await createWorld({
      files: { "agents/a.md": "Look." },
      model: [{ text: "Still here." }],
    });

    world.telegram.failWhen((request) => methodOf(request) === "getUpdates" && { status: 409 });
    await world.watch.start();
    await until(() => expect(world.messages()).toEqual([expect.stringMatching(/409|another/i)]));
    await world.watch.run("a");

    expect(world.messages()[1]).toContain("Still here.");
  });
});

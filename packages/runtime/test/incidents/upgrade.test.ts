import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import PROJECT from "../fixtures/format-1-project.json" with { type: "json" };
import { createWorld } from "../watch/world.js";

// The release of store format 1 wrote this store, at 09:00, for that project. Never regenerate it.
// It ran each agent once, and muted the declined payment and the failing request.
const STORE = readFileSync(new URL("../fixtures/format-1.db", import.meta.url));

function upgraded() {
  return createWorld({
    files: { ...PROJECT, ".watchd/watchd.db": STORE },
    now: "2027-03-01T09:05:00Z",
  });
}

it("keeps what was muted muted, and announces nothing that was open again", async () => {
  const world = await upgraded();

  for (const log of ["logs/app.log", "logs/access.log"]) {
    appendFileSync(
      join(world.dir, log),
      PROJECT[log].replaceAll("08:5", "09:0").replaceAll(/09:0\d/g, "09:04"),
    );
  }

  await world.tick(2);

  const open = (await world.watch.findings()).filter(({ state }) => state === "open");

  expect(world.messages()).toEqual([]);
  expect(open.map(({ title }) => title).sort()).toEqual([
    expect.stringContaining("Mailer crashed"),
    "Queue is stuck",
  ]);
  expect(open.map(({ opened_at }) => opened_at)).toEqual(Array(2).fill("2027-03-01T09:00:00.000Z"));
  expect((await world.watch.incidents()).flatMap(({ findings }) => findings)).toHaveLength(2);
});

it("tells the end of what was open before the upgrade", async () => {
  const world = await upgraded();

  world.write({ "queue.txt": "flowing", "probes/blind.lua": "watch.list_dir()" });
  await world.tick(9);

  expect(world.messages()).toEqual([
    expect.stringContaining("blind can check its sources again"),
    expect.stringContaining("Recovered"),
  ]);
  expect(await world.watch.incidents()).toEqual([]);
});

it.each([
  ["a Lua probe", "fix"],
  ["a built-in probe", "review"],
])("carries out the waiting plan of an agent with %s", async (_probe, agent) => {
  const world = await upgraded();
  const [pending] = await world.watch.runs({ agent, status: "pending" });

  expect(await world.watch.approve(pending.id)).toMatchObject({ status: "success" });
  expect(world.read("ran.txt")).toBe("ran\n");
});

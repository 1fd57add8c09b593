import { join } from "node:path";
import { openStore } from "@watch/store";
import { expect, it, onTestFinished } from "vitest";
import { agentFile, createWorld, DAY } from "./world.js";

it("prunes decided plans and ended alerts, and keeps what waits or stands", async () => {
  const world = await createWorld({
    files: {
      "agents/fix.md": agentFile("gate: true\nprobe: fix.lua", ""),
      "fix.lua": 'watch.exec("echo " .. watch.now())',
      "agents/mended.md": agentFile("gaet: true"),
      "agents/broken.md": agentFile("gaet: true"),
    },
    settings: { retention: "2d", plan_ttl: "5d" },
  });
  const store = await openStore(join(world.dir, ".watchd/watchd.db"));
  const alerts = async () => (await store.state.list("condition")).map(({ name }) => name).sort();
  const rejected = await world.watch.run("fix");

  onTestFinished(() => store.close());
  await world.watch.reject(rejected.id);
  await world.tick();
  world.write({ "agents/mended.md": "Look." });
  await world.tick(1, 3 * DAY);
  expect(await alerts()).toEqual(["file:agents/broken.md", "file:agents/mended.md"]);

  const waiting = await world.watch.run("fix");

  await world.tick(1, 3 * DAY);
  expect(await alerts()).toEqual(["file:agents/broken.md"]);
  expect((await world.watch.show(rejected.id)).plan).not.toBeNull();

  await world.tick();
  expect(await world.watch.show(rejected.id)).toMatchObject({ status: "rejected", plan: null });
  expect((await world.watch.approve(waiting.id)).status).toBe("success");
});

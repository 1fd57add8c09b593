import { expect, it } from "vitest";
import { createWorld, DAY, MINUTE, monitor } from "./world.js";

const RECORDING = `
local judged = watch.record("queue depth", tonumber(watch.read_file("state.txt")))
if judged.unusual then
  watch.finding{ key = "queue", severity = "major", title = "Deep queue, usually under " .. math.ceil(judged.high) }
end
assert(tonumber(watch.read_file("state.txt")) >= 0)`;

const recording = () => createWorld({ files: monitor({ probe: RECORDING, state: "20" }) });

it("judges a probe's samples across restarts, and keeps each with its usual range", async () => {
  const world = await recording();
  const start = world.now();

  await world.tick(7);
  await world.restart();
  world.write({ "state.txt": "400" });
  await world.tick();

  const { points, ...signal } = await world.watch.signalHistory("queue depth");

  expect(await world.watch.findings()).toMatchObject([{ title: "Deep queue, usually under 21" }]);
  expect(await world.watch.signals()).toEqual([signal]);
  expect(signal).toMatchObject({ agent: "check", unit: null, value: 400, unusual: true });
  expect(points).toHaveLength(8);
  expect(points[0]).toEqual({ at: start, value: 20, low: null, high: null });
  expect(points[7]).toEqual({ at: start + 35 * MINUTE, value: 400, low: 20, high: 20 });

  const thinned = await world.watch.signalHistory("queue depth", { since: "20m", points: 2 });
  const { value } = await world.watch.lua(
    'return { watch.series(), watch.series("queue depth", { since = "5m" }), watch.series("x") }',
  );

  expect(thinned.points.map((point) => point.value)).toEqual([20, 210]);
  expect(value).toEqual([
    ["queue depth"],
    [{ at: (start + 35 * MINUTE) / 1000, value: 400, low: 20, high: 20 }],
    expect.stringContaining("there is no series x"),
  ]);
  expect(await world.watch.signalHistory("x")).toBeUndefined();
  await expect(world.watch.signalHistory("x", { since: "lately" })).rejects.toThrow("not a time");
});

it("keeps no sample of a probe that failed", async () => {
  const world = await recording();

  world.write({ "state.txt": "-1" });
  await world.tick();

  expect(await world.watch.signals()).toEqual([]);
});

it("rolls points up after two days, and drops them after 90", async () => {
  const world = await recording();
  const counts = [];

  await world.tick(3);

  for (const days of [4, 88]) {
    world.advance(days * DAY);
    await world.tick();
    counts.push((await world.watch.signalHistory("queue depth", { since: "200d" })).points.length);
  }

  expect(counts).toEqual([2, 2]);
});

it("refuses a series past the limit, and keeps the others", async () => {
  const probe = 'for n = 1, 500 do watch.record("s" .. n, n) end return watch.record("more", 1)';
  const world = await createWorld({ files: monitor({ probe }) });

  expect((await world.watch.run("check")).result).toContain("at most 500 series");
  expect(await world.watch.signals()).toHaveLength(500);
});

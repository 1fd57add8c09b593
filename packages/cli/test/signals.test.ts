import { expect, test } from "vitest";
import { agentFile, createProject } from "./watchd.js";

test("signals lists each series with its usual range, shows one, and refuses an unknown one", async () => {
  const project = await createProject({
    files: {
      "agents/queue.md": agentFile("probe: probes/queue.lua", ""),
      "probes/queue.lua": `for _, depth in ipairs{ 10, 14, 12, 11, 13, 12, 900 } do watch.record("depth", depth) end
        watch.record("age", 3)`,
    },
  });

  await project.watchd("run", "queue");

  const [all, one, unknown] = await Promise.all([
    project.watchd("signals"),
    project.json("signals", "DEP"),
    project.watchd("signals", "size"),
  ]);

  expect(all.stdout).toMatch(/3 +learning +█ +age\n *! 900 +9 to 15 +▁▁▁▁▁▁█ +depth/);
  expect(one).toMatchObject([{ name: "depth", value: 900, unusual: true, points: { length: 7 } }]);
  expect(unknown).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no series like "size"'),
  });
});

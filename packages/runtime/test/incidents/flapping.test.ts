import { expect, it } from "vitest";
import { defineCapability, z } from "../../src/index.js";
import { agentFile, createWorld, MINUTE } from "../watch/world.js";
import { createAgents, recordingChannel } from "./support.js";

it("does not keep telling of a disk that hovers around its threshold", async () => {
  const { options, titles } = recordingChannel();
  let percent = 0;

  const host = defineCapability({
    name: "system_metrics",
    description: "The host.",
    args: z.object({}),
    effect: "read",
    handler: () => ({
      disk: {
        mount: "/",
        total_bytes: 1e11,
        free_bytes: 1e10,
        used_percent: percent,
        inodes_used_percent: 1,
      },
      memory: { used_percent: 40 },
      cpu: { cores: 4, load5: 1, load15: 1 },
      unavailable: [],
    }),
  });

  const world = await createWorld({
    files: {
      "agents/health.md": agentFile(
        "schedule: 5m\nprobe: builtin:health\ntools: [system_metrics]",
        "",
      ),
    },
    settings: { logs: "off" },
    options: { ...options, capabilities: [host] },
  });

  for (let cycle = 0; cycle < 10; cycle += 1) {
    percent = 90.2;
    await world.tick(3, 10 * MINUTE);
    percent = 89.8;
    await world.tick(2, 5 * MINUTE);
  }

  expect(titles().map((title) => title.split(" ")[1])).toEqual([
    "Opened:",
    "Resolved",
    "Reopened:",
    "Resolved",
    "Reopened:",
  ]);
});

it.each([
  ["minor", 2],
  ["major", 5],
])("wakes the model for a %s finding that comes five times, %i times", async (severity, wakes) => {
  const world = await createAgents(["check"], {
    frontmatter: "resolve_after: 5m",
    prompt: "Explain.",
    model: () => ({ text: "It is busy." }),
  });

  for (let cycle = 0; cycle < 5; cycle += 1) {
    world.see("check", `busy|${severity}|The worker is busy`);
    await world.tick();
    world.see("check");
    await world.tick(3, 70 * MINUTE);
  }

  expect(world.model.requests).toHaveLength(wakes);
});

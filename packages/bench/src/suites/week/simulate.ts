import { defineCapability } from "@watch/capabilities";
import { createWatch, initProject } from "@watch/runtime";
import { startFakeModel } from "@watch/testing/model";
import { z } from "zod";
import { Application, STEP_MS, STEPS, WEEK_START } from "./application.js";

const SEED = 1;
const DISK_BYTES = 100 * 2 ** 30;

export interface Week {
  /** The runs that asked the model. */
  wakes: number;
  /** With the step in whose run each was sent. */
  messages: { step: number; markdown: string }[];
}

/** Stands in for the host, so that the machine under the benchmark raises no finding. */
function simulatedHost(application: Application): ReturnType<typeof defineCapability> {
  return defineCapability({
    name: "system_metrics",
    description: "The host's disk, memory and load.",
    args: z.object({}),
    effect: "read",
    handler: () => ({
      disk: {
        mount: "/",
        total_bytes: DISK_BYTES,
        free_bytes: DISK_BYTES * (1 - application.diskPercent / 100),
        used_percent: application.diskPercent,
        inodes_used_percent: 10,
      },
      memory: { used_percent: 40 },
      cpu: { cores: 4, load5: 1, load15: 1 },
      unavailable: [],
    }),
  });
}

/** Runs the health agent of `watchd init` every five minutes for a week. Nobody snoozes anything. */
export async function simulateWeek(dir: string): Promise<Week> {
  const application = new Application(dir, SEED);
  const messages: Week["messages"] = [];
  let step = 0;

  const model = await startFakeModel((request) =>
    request.lastToolResult === undefined
      ? { lua: "return watch.all_clear()" }
      : { text: "Nothing to add." },
  );

  await initProject({ dir, env: {} });

  const watch = await createWatch({
    dir,
    env: {},
    clock: { now: () => WEEK_START + step * STEP_MS },
    capabilities: [simulatedHost(application)],
    settings: {
      provider: "openai-compatible",
      model: "scripted",
      base_url: model.url,
      prices: { scripted: { input: 1, output: 1 } },
      tools: { introspect: false, git_changes: false },
    },
    reporters: [
      {
        name: "phone",
        async send({ markdown }) {
          messages.push({ step, markdown });

          return { status: "delivered", recipients: [], notes: [] };
        },
      },
    ],
  });

  for (; step < STEPS; step += 1) {
    application.advance(step);
    await watch.runDue();
  }

  await watch.close();
  await model.close();

  const firstRequests = model.requests.filter(({ lastToolResult }) => lastToolResult === undefined);

  return { wakes: firstRequests.length, messages };
}

// Watch in a process of its own, since Node reads the authorities that it trusts only at its start.
// It is sent a time, makes the looks that are due then, and answers with every incident.
import { createWatch, defineCapability, z } from "@watch/runtime";

const GIGABYTE = 1024 ** 3;

/** The machine that runs the tests may well be busy or full. */
const calmHost = defineCapability({
  name: "system_metrics",
  description: "A host at ease.",
  args: z.object({}),
  effect: "read",
  handler: () => ({
    cpu: { cores: 2, load1: 0.4, load5: 0.5, load15: 0.4 },
    memory: { total_bytes: GIGABYTE, used_percent: 41 },
    disk: {
      mount: "/",
      total_bytes: 80 * GIGABYTE,
      free_bytes: 52 * GIGABYTE,
      used_percent: 35,
      inodes_used_percent: 6,
    },
    unavailable: [],
  }),
});

let now = Number(process.argv[2]);

const watch = await createWatch({
  dir: process.cwd(),
  clock: { now: () => now },
  capabilities: [calmHost],
});

process.on("message", async (time) => {
  now = time;

  const runs = await watch.runDue();

  process.send({ runs, incidents: await watch.incidents({ all: true }) });
});

process.on("disconnect", () => watch.close());
process.send("ready");

// Prints the CPU milliseconds of each quiet look at a busy site, by the Watch in a checkout.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { hostOf, MONDAY, writeStep } from "../sites/simulate.js";
import { DAY_MS, HOUR_MS, PROFILES, type Profile, Site, STEP_MS } from "../sites/site.js";

const HISTORY_MS = 7 * DAY_MS;
const LOOKS = 60;

const [checkout = "", dir = ""] = process.argv.slice(2);
const { createWatch, defineCapability, initProject, z }: typeof import("@watch/runtime") =
  await import(pathToFileURL(join(checkout, "packages/runtime/dist/index.js")).href);

const site = new Site(PROFILES[0] as Profile, 1);
const costsMs: number[] = [];
let now = MONDAY + 10 * HOUR_MS;

for (let at = now - HISTORY_MS; at < now; at += STEP_MS) {
  writeStep(dir, site.step(at));
}

await initProject({ dir, env: {} });

const watch = await createWatch({
  dir,
  env: {},
  clock: { now: () => now },
  settings: { logs: ["*.log"], tools: { introspect: false, git_changes: false } },
  reporters: [],
  capabilities: [
    defineCapability({
      name: "system_metrics",
      description: "The host's disk, memory and load.",
      args: z.object({}),
      effect: "read",
      handler: () => hostOf(site),
    }),
  ],
});

for (let look = 0; look <= LOOKS; look += 1) {
  const before = process.cpuUsage();
  const [run] = await watch.runDue();
  const { user, system } = process.cpuUsage(before);

  if (look === 0 || run?.status === "quiet") {
    costsMs.push((user + system) / 1000);
  }

  writeStep(dir, site.step(now));
  now += STEP_MS;
}

await watch.close();

console.log(JSON.stringify(costsMs));

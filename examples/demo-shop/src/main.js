// Plays the last hours of a shop in a temporary folder, with a bad deploy, and shows the incident.
import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createWatch } from "@watch/runtime";
import { deploy, serveCustomers } from "./shop.js";

const SECOND_MS = 1000;
const MINUTE_MS = 60 * SECOND_MS;
const HOUR_MS = 60 * MINUTE_MS;
const WATCHD = createRequire(import.meta.url).resolve("@watch/cli/dist/bin.js");

/** The user's own settings stay out, so that the incident reaches no real channel or store. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^WATCH(D|MAN)_/.test(name)),
);

const dir = mkdtempSync(join(tmpdir(), "demo-shop-"));
const now = Date.now();

// Traffic is counted in periods of 5 minutes. The same place in one gives the same story each time.
const brokenAt = now - (now % (5 * MINUTE_MS)) - 20 * MINUTE_MS + 10 * SECOND_MS;

/**
 * @param {number} from
 * @param {number} until
 */
async function trade(from, until) {
  const { orders, failed } = await serveCustomers(dir, from, until);

  console.error(`   ${failed} of ${orders} orders fail.\n`);
}

/**
 * The look that a scheduler would have made at that time. It is given no key, so it asks no model.
 * @param {number} at
 */
async function lookAt(at) {
  const watch = await createWatch({ dir, env: { PATH: env.PATH }, clock: { now: () => at } });

  await watch.run().finally(() => watch.close());
}

/**
 * @param {string[]} args
 * @param {"inherit" | "pipe"} output
 */
function watchd(args, output) {
  const { status, stderr } = spawnSync(process.execPath, [WATCHD, ...args], {
    cwd: dir,
    env,
    stdio: ["ignore", output, output],
  });

  if (status !== 0) {
    console.error(String(stderr ?? ""));
    process.exit(status ?? 1);
  }
}

console.error(`1. A shop opens in ${dir}, and trades for three hours.`);
deploy(dir, { folder: "shop", subject: "Open the shop", at: brokenAt - 48 * HOUR_MS });
await trade(brokenAt - 3 * HOUR_MS, brokenAt - 3 * SECOND_MS);
await lookAt(brokenAt - 3 * SECOND_MS);

console.error("2. Two commits are deployed, and it trades for some 20 minutes more.");
deploy(dir, {
  folder: "bad-deploy",
  subject: "Accept coupons at checkout",
  at: brokenAt - 2 * SECOND_MS,
});
deploy(dir, {
  folder: "later-deploy",
  subject: "Sort the products by name",
  at: brokenAt - SECOND_MS,
});
await trade(brokenAt, now);

console.error("3. watchd run, and then watchd incidents 1:\n");
watchd(["run", ...process.argv.slice(2)], "pipe");
watchd(["incidents", "1"], "inherit");

console.error(`
The shop's folder is kept. For the incident's charts and patch, try from here:
  npm start -- -C ${dir} ui`);

// Opens a shop in a temporary folder, breaks it with a deploy, and runs `watchd run` there.
import { spawnSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deploy, serveCustomers } from "./shop.js";

const ORDERS = 60;
const WATCHD = createRequire(import.meta.url).resolve("@watch/cli/dist/bin.js");

/** The user's own settings stay out, so that the incident reaches no real channel or store. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^WATCH(D|MAN)_/.test(name)),
);

const dir = mkdtempSync(join(tmpdir(), "demo-shop-"));

console.error(`1. A shop opens in ${dir}.`);
deploy(dir, "shop", "Open the shop");
console.error(`   ${await serveCustomers(dir, ORDERS)} of ${ORDERS} orders fail.\n`);

console.error(`2. The commit "Accept coupons at checkout" is deployed.`);
deploy(dir, "bad-deploy", "Accept coupons at checkout");
console.error(`   ${await serveCustomers(dir, ORDERS)} of ${ORDERS} orders fail.\n`);

console.error("3. watchd run, with no settings:\n");

const { status } = spawnSync(process.execPath, [WATCHD, "run", ...process.argv.slice(2)], {
  cwd: dir,
  env,
  stdio: "inherit",
});

console.error(`
The shop's folder is kept. Try, from here:
  npm start -- -C ${dir} findings
  npm start -- -C ${dir} lua -e 'return watch.git_diff()'`);

process.exitCode = status ?? 1;

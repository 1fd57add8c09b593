// Packs the packages, installs them with npm outside the checkout, and runs them.
// Usage: node scripts/check-installs.mjs [another node binary to run them on]…
import { resolve } from "node:path";
import { checkCli, installCliFromGit } from "./installs/cli.mjs";
import { checkEmbedded, checkLeaf, LEAVES } from "./installs/libraries.mjs";
import { openSite } from "./installs/site.mjs";
import { installTarball, packAll } from "./installs/tarballs.mjs";

const nodes = [process.execPath, ...process.argv.slice(2).map((path) => resolve(path))];
const site = await openSite();

/**
 * Reports one step. A failure sets the exit code and gives undefined, so that other steps go on.
 * @template Result
 * @param {string} name
 * @param {() => Promise<Result>} work
 */
async function step(name, work) {
  try {
    const result = await work();

    console.log(`ok     ${name} (at ${Math.round(process.uptime())} s)`);

    return result;
  } catch (error) {
    console.error(`FAILED ${name}\n`, error);
    process.exitCode = 1;
  }
}

/**
 * @param {string} name
 * @param {() => Promise<string>} install Gives the folder that it installed into.
 * @param {(dir: string, node: string) => Promise<void>} check
 */
async function installAndRun(name, install, check) {
  const dir = await step(`${name}: install`, install);

  if (!dir) {
    return;
  }

  for (const node of nodes) {
    const version = (await site.runProduct(node, ["node", "--version"], dir)).trim();

    await step(`${name}: run on Node ${version}`, () => check(dir, node));
  }
}

async function checkTarballs() {
  const tarballs = await step("build, pack and publint", () => packAll(site));

  if (!tarballs) {
    return;
  }

  for (const leaf of LEAVES) {
    await installAndRun(
      `${leaf} alone`,
      () => installTarball(site, tarballs, leaf),
      (dir, node) => checkLeaf(site, leaf, dir, node),
    );
  }

  await installAndRun(
    "@watch/runtime embedded",
    () => installTarball(site, tarballs, "@watch/runtime"),
    (dir, node) => checkEmbedded(site, dir, node),
  );

  await installAndRun(
    "npx @watch/cli",
    () => installTarball(site, tarballs, "@watch/cli"),
    (dir, node) => checkCli(site, ["npx", "--no", "--offline", "--", "@watch/cli"], dir, node),
  );
}

function checkGitUrl() {
  return installAndRun(
    "watchd from a git URL",
    () => installCliFromGit(site),
    (dir, node) => checkCli(site, [resolve(dir, "bin/watchd")], dir, node),
  );
}

await Promise.all([checkTarballs(), checkGitUrl()]);
await site.close();

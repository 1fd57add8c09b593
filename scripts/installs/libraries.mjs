import { deepEqual, match, ok } from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** @typedef {import("./site.mjs").Site} Site */

/**
 * What the first example in each package's README prints.
 * @type {Record<string, RegExp>}
 */
const PRINTS = {
  "@watch/sandbox": /sum: 42.*timeout/s,
  "@watch/capabilities": /denied.*\[masked\]/s,
  "@watch/logs": /^2 error.*1 fatal/s,
  "@watch/reporters": /^delivered/,
  "@watch/allocator": /repo-health: \d+ planned/,
  "@watch/signals": /unusual: true.*late: true.*full at/s,
  "@watch/checks": /^major Disk space.*clean/s,
  "@watch/store": /true, false/,
  "@watch/engine": /^finished The payment service/,
};

/**
 * The siblings that come with a package.
 * @type {Record<string, string[]>}
 */
const BRINGS = { "@watch/capabilities": ["logs"], "@watch/checks": ["logs", "signals"] };

export const LEAVES = Object.keys(PRINTS);

/**
 * Runs the first example of the README that was installed with the package.
 * @param {Site} site
 * @param {string} name
 * @param {string} dir
 * @param {string} node
 */
function runReadme(site, name, dir, node) {
  const readme = readFileSync(join(dir, "node_modules", name, "README.md"), "utf8");
  const example = /^```js\n(.*?)^```$/ms.exec(readme)?.[1];
  const telegram = { BOT_TOKEN: "1:token", CHAT_ID: "1", TELEGRAM_API_ROOT: site.fakes.url };
  const env = { ...telegram, ANTHROPIC_API_KEY: "key", ANTHROPIC_BASE_URL: site.fakes.url };

  ok(example, `The README of ${name} has no js example`);

  return site.runProduct(node, ["node", "--input-type=module", "--eval", example], dir, env);
}

/**
 * @param {Site} site
 * @param {string} name
 * @param {string} dir
 * @param {string} node
 */
export async function checkLeaf(site, name, dir, node) {
  const installedSiblings = readdirSync(join(dir, "node_modules", "@watch"));
  const manifest = readFileSync(join(dir, "node_modules", name, "package.json"), "utf8");

  deepEqual(installedSiblings, [name.replace("@watch/", ""), ...(BRINGS[name] ?? [])]);

  if (name === "@watch/sandbox") {
    deepEqual(Object.keys(JSON.parse(manifest).dependencies), ["wasmoon"]);
  }

  match(await runReadme(site, name, dir, node), /** @type {RegExp} */ (PRINTS[name]));
}

/**
 * @param {Site} site
 * @param {string} dir
 * @param {string} node
 */
export async function checkEmbedded(site, dir, node) {
  match(await runReadme(site, "@watch/runtime", dir, node), /^needs_attention 412 mails/);
}

import { deepEqual, ok } from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { install, root, toolEnv } from "../workspace.mjs";
import { run } from "./site.mjs";

/** @typedef {Record<string, string>} Tarballs By package name, a `file:` address. */

const REQUIRED_FILES = ["LICENSE", "README.md"];

/**
 * @param {string[]} args
 * @param {string} [cwd]
 */
function pnpm(args, cwd = root) {
  return run(["pnpm", ...args], cwd, toolEnv);
}

function publishedPackageDirs() {
  return readdirSync(join(root, "packages"))
    .map((name) => join(root, "packages", name))
    .filter((dir) => !JSON.parse(readFileSync(join(dir, "package.json"), "utf8")).private);
}

/**
 * Packs as `changeset publish` does: pnpm fills in the siblings' versions, and adds the root
 * licence to a package in which no file has "license" in its name.
 * @param {import("./site.mjs").Site} site
 * @returns {Promise<Tarballs>}
 */
export async function packAll(site) {
  const destination = site.makeDir();

  /** @type {Tarballs} */
  const tarballs = {};

  install();
  await pnpm(["exec", "turbo", "run", "build", "--output-logs=errors-only"]);

  for (const dir of publishedPackageDirs()) {
    const packed = await pnpm(["pack", "--json", "--pack-destination", destination], dir);
    const { name, filename } = JSON.parse(packed);
    const paths = (await run(["tar", "-tzf", filename], root)).split("\n");
    const missing = REQUIRED_FILES.filter((file) => !paths.includes(`package/${file}`));

    deepEqual(missing, [], `${name} lacks ${missing.join(" and ")}`);
    await run([join(root, "node_modules/.bin/publint"), "--strict", filename], root);

    tarballs[name] = `file:${filename}`;
  }

  return tarballs;
}

/**
 * Installs one package in a new project. The overrides stand in for the registry: a sibling is
 * installed only if something declares it.
 * @param {import("./site.mjs").Site} site
 * @param {Tarballs} tarballs
 * @param {string} name
 */
export async function installTarball(site, tarballs, name) {
  ok(tarballs[name], `${name} was not packed`);

  const manifest = { dependencies: { [name]: tarballs[name] }, overrides: tarballs };
  const dir = site.makeDir({ "package.json": JSON.stringify(manifest, null, 2) });

  await site.npmInstall(dir);

  return dir;
}

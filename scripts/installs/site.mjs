import { deepEqual } from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { startFakes } from "./fakes.mjs";

/** @typedef {Awaited<ReturnType<typeof openSite>>} Site */

/** Only to catch a hang. */
const TIMEOUT_MS = 20 * 60_000;

/**
 * Gives stdout. A failure rejects with both outputs.
 * @param {string[]} commandLine
 * @param {string} cwd
 * @param {NodeJS.ProcessEnv} [env]
 */
export async function run([command = "", ...args], cwd, env = process.env) {
  const { stdout } = await promisify(execFile)(command, args, {
    cwd,
    env,
    timeout: TIMEOUT_MS,
    maxBuffer: Infinity,
  });

  return stdout;
}

/** A scratch folder outside the checkout, with the remote services faked on loopback. */
export async function openSite() {
  const base = mkdtempSync(join(tmpdir(), "watch-installs-"));
  const fakes = await startFakes();

  /** @param {Record<string, string>} [files] */
  function makeDir(files = {}) {
    const dir = mkdtempSync(join(base, "dir-"));

    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), text);
    }

    return dir;
  }

  /**
   * Has `node` first on PATH, a scratch HOME, and none of the developer's variables.
   * @param {string} node
   */
  function productEnv(node) {
    return { PATH: [dirname(node), process.env.PATH].join(delimiter), HOME: makeDir() };
  }

  return {
    fakes,
    makeDir,

    /**
     * Our own scope is never asked of a real registry.
     * @param {string} dir
     * @param {string[]} args
     */
    async npmInstall(dir, ...args) {
      const options = [
        "--prefer-offline",
        "--no-audit",
        `--@watch:registry=${fakes.url}/registry/`,
      ];

      await run(["npm", "install", ...options, ...args], dir);
      deepEqual(fakes.registryRequests, []);
    },

    productEnv,

    /**
     * @param {string} node
     * @param {string[]} commandLine
     * @param {string} cwd
     * @param {NodeJS.ProcessEnv} [env]
     */
    runProduct(node, commandLine, cwd, env) {
      return run(commandLine, cwd, { ...productEnv(node), ...env });
    },

    async close() {
      await fakes.close();
      rmSync(base, { recursive: true, force: true });
    },
  };
}

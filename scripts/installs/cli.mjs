import { deepEqual, equal, match, ok } from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { root } from "../workspace.mjs";
import { MODEL_ANSWER } from "./fakes.mjs";
import { run } from "./site.mjs";

/** @typedef {import("./site.mjs").Site} Site */

/** Each call needs files of a dependency besides its JavaScript, or finds them at run time. */
const NATIVE_CALLS = `return {
  ripgrep = watch.search_content("timed out", "logs").total,
  libsql = watch.sql("shop", "SELECT 6 * 7 AS answer").rows[1].answer,
  systeminformation = #watch.system_metrics().processes > 0,
}`;

/**
 * Commits the working tree to a scratch repository, and installs that by its URL, as a global
 * package under a scratch prefix.
 * @param {Site} site
 */
export async function installCliFromGit(site) {
  const repository = site.makeDir();
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull };
  const committer = ["-c", "user.name=Install check", "-c", "user.email=check@example.com"];
  const git = ["git", `--git-dir=${repository}`, `--work-tree=${root}`, ...committer];

  await run(["git", "init", "--bare"], repository, env);
  await run([...git, "add", "--all"], root, env);
  await run([...git, "commit", "--message", "The working tree"], root, env);

  const prefix = site.makeDir();
  const url = `git+${pathToFileURL(repository)}`;

  await site.npmInstall(prefix, "--global", "--install-links", `--prefix=${prefix}`, url);

  return prefix;
}

/**
 * @param {string[]} commandLine
 * @param {string} cwd
 * @param {NodeJS.ProcessEnv} env
 */
async function checkDashboard([command = "", ...args], cwd, env) {
  // In a group of its own, so that the signal reaches it through npx.
  const ui = spawn(command, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(ui, "close");
  const errors = text(ui.stderr);
  const { value: url } = await createInterface(ui.stdout)[Symbol.asyncIterator]().next();

  if (!url || !ui.pid) {
    throw new Error(`The dashboard did not start: ${await errors}`);
  }

  try {
    const headers = { authorization: `Bearer ${new URL(url).searchParams.get("token")}` };
    const page = await fetch(new URL("/", url), { headers });
    const styles = await fetch(new URL("/assets/app.css", url));

    match(await page.text(), /payment timed out/);
    ok(styles.ok && (await styles.text()), "The dashboard has no styles");
  } finally {
    process.kill(-ui.pid);
    await ended;
  }
}

/**
 * Runs the main job on a small application with an error in its log, then whatever else could
 * lose a file in packing.
 * @param {Site} site
 * @param {string[]} command How `watchd` is started.
 * @param {string} dir Where it is installed.
 * @param {string} node
 */
export async function checkCli(site, command, dir, node) {
  const app = site.makeDir({
    "logs/app.log": `${new Date().toISOString()} ERROR payment timed out after 30000 ms\n`,
    "shop.db": "",
    "watchd.yaml": "databases: { shop: 'sqlite:shop.db' }\n",
  });

  /** @param {string[]} args */
  async function watchd(...args) {
    return JSON.parse(await site.runProduct(node, [...command, "-C", app, "--json", ...args], dir));
  }

  const health = await watchd("run");

  equal(health.status, "success");
  deepEqual(health.failed_looks, []);
  match(JSON.stringify(health.findings), /payment timed out/);

  const script = await watchd("lua", "-e", NATIVE_CALLS);

  deepEqual(script.value, { ripgrep: 1, libsql: 42, systeminformation: true });

  const model = ["--provider=openai-compatible", "--model=fake", `--base-url=${site.fakes.url}/v1`];
  const answer = await watchd("ask", "What is wrong?", ...model);

  match(answer.result, new RegExp(MODEL_ANSWER));

  await checkDashboard([...command, "-C", app, "ui", "--port=0"], dir, site.productEnv(node));
}

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { devNull } from "node:os";
import { createInterface } from "node:readline";

const BASKETS = [["tea"], ["tea", "mug"], ["kettle"], ["mug", "mug", "tea"]];

/** None of the user's git settings apply: no hooks, no signing, no other repository. */
const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
};

const COMMITTER = ["-c", "user.name=Demo shop", "-c", "user.email=shop@example.com"];

/**
 * Copies a folder of this example over the shop, and commits it.
 * @param {string} dir
 * @param {string} folder
 * @param {string} subject
 */
export function deploy(dir, folder, subject) {
  /** @param {string[]} args */
  const git = (...args) =>
    execFileSync("git", [...COMMITTER, ...args], { cwd: dir, env: GIT_ENV, stdio: "pipe" });

  cpSync(new URL(`../${folder}`, import.meta.url), dir, { recursive: true });

  git("init");
  git("add", "*.mjs");
  git("commit", "--message", subject);
}

/**
 * Starts the shop, places orders over HTTP and stops it. Gives the number that failed.
 * @param {string} dir
 * @param {number} orders
 */
export async function serveCustomers(dir, orders) {
  const shop = spawn(process.execPath, ["server.mjs"], {
    cwd: dir,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(shop, "close");
  let failed = 0;

  try {
    const [url] = await once(createInterface(shop.stdout), "line");

    for (let number = 0; number < orders; number++) {
      const items = BASKETS[number % BASKETS.length];
      const coupon = number % 3 === 0 ? "welcome" : undefined;
      const body = JSON.stringify({ items, coupon });
      const response = await fetch(`${url}/checkout`, { method: "POST", body });

      await response.body?.cancel();
      failed += response.ok ? 0 : 1;
    }
  } finally {
    shop.kill();
    await ended;
  }

  return failed;
}

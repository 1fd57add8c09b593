import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { devNull } from "node:os";
import { createInterface } from "node:readline";

const VISIT_MS = 15_000;
const WAVE_MS = 900_000;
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
 * @param {{ folder: string, subject: string, at: number }} commit
 */
export function deploy(dir, { folder, subject, at }) {
  const date = new Date(at).toISOString();
  const env = { ...GIT_ENV, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };

  /** @param {string[]} args */
  const git = (...args) =>
    execFileSync("git", [...COMMITTER, ...args], { cwd: dir, env, stdio: "pipe" });

  cpSync(new URL(`../${folder}`, import.meta.url), dir, { recursive: true });

  git("init");
  git("add", "*.mjs");
  git("commit", "--message", subject);
}

/**
 * The requests of one customer. Every other one orders, and a third of those have a coupon.
 * @param {number} number
 * @returns {{ path: string, method?: string, body?: string }[]}
 */
function visitOf(number) {
  const items = BASKETS[number % BASKETS.length];
  const body = JSON.stringify({ items, coupon: number % 3 === 0 ? "welcome" : undefined });
  const order = { path: "/checkout", method: "POST", body };

  return [{ path: "/" }, { path: "/products" }, ...(number % 2 === 0 ? [order] : [])];
}

/**
 * Customers come about every 15 seconds, in waves.
 * @param {number} from
 * @param {number} until
 */
function* arrivals(from, until) {
  for (
    let at = from;
    at < until;
    at += VISIT_MS * (1 + 0.2 * Math.sin((at - from) / WAVE_MS) + 0.6 * Math.sin(at - from))
  ) {
    yield at;
  }
}

/**
 * Starts the shop, plays the customers of a span of time over HTTP, and stops it.
 * @param {string} dir
 * @param {number} from Epoch milliseconds.
 * @param {number} until
 */
export async function serveCustomers(dir, from, until) {
  const shop = spawn(process.execPath, ["server.mjs"], {
    cwd: dir,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(shop, "close");
  const counts = { orders: 0, failed: 0 };

  try {
    const [url] = await once(createInterface(shop.stdout), "line");

    for (const [number, at] of [...arrivals(from, until)].entries()) {
      for (const { path, ...request } of visitOf(number)) {
        const headers = { date: new Date(at).toUTCString() };
        const response = await fetch(url + path, { ...request, headers });

        await response.text();
        counts.orders += request.body ? 1 : 0;
        counts.failed += response.ok ? 0 : 1;
      }
    }
  } finally {
    shop.kill();
    await ended;
  }

  return counts;
}

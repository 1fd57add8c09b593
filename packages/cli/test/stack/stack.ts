import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Incident, Run } from "@watch/runtime";
import { serveOnLoopback } from "@watch/testing/loopback";
import { freePort, postgresProgram, startPostgres, startRedis } from "@watch/testing/own-servers";
import { createClock, MINUTE_MS } from "./clock.js";
import { startNginx } from "./nginx.js";
import { programsIn, until } from "./programs.js";
import { startShop } from "./shop.js";
import { createVisitors } from "./visitors.js";
import { startWatcher } from "./watcher.js";

export type Cleanup = () => unknown;

/** Starts everything, and leaves in `cleanups` how to stop it, the last to start first. */
export async function startStack(cleanups: Cleanup[]) {
  const dir = mkdtempSync("/tmp/watch-stack-");
  const clock = createClock(dir);

  function kept<Part extends { stop: Cleanup }>(part: Part) {
    cleanups.unshift(part.stop);

    return part;
  }

  // The servers' own users read the clock.
  chmodSync(dir, 0o755);
  cleanups.unshift(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));

  const postgres = kept(await startPostgres(["max_connections=30"], { env: clock.env }));
  const redis = kept(await startRedis());
  const sql = (statement: string) =>
    programsIn(dir).run(postgresProgram("psql"), "-XAt", "-c", statement, postgres.url);

  await sql("CREATE ROLE shop LOGIN PASSWORD 'correct-horse-battery'");
  await sql("CREATE DATABASE shop OWNER shop");

  // A remote service that the product pages wait for.
  const warehouse = await serveOnLoopback((_request, response) => {
    clock.advance(world.warehouseMs + (stockChecks++ % 7) * 5);
    response.end("12");
  });
  let stockChecks = 0;

  cleanups.unshift(warehouse.close);

  const port = await freePort();
  const database = `postgres://shop:correct-horse-battery@127.0.0.1:${postgres.port}/shop`;
  const addresses = { port, database, redis: redis.url, warehouse: warehouse.url };
  const shop = kept(await startShop(join(dir, "shop"), clock, addresses));
  const nginx = kept(await startNginx(join(dir, "nginx"), clock, port));
  const visitors = createVisitors(nginx.url, nginx.authority);

  const receipts = () => shop.read("logs/worker.log").split("Job OK").length;

  /** What goes on around the servers. A fault may replace any of it. */
  const usual = {
    warehouseMs: 60,
    browse: visitors.browse,
    runJob: (): Promise<unknown> => shop.python("-m", "scripts.invoices"),

    async checkOut(): Promise<unknown> {
      const before = receipts();

      return (await visitors.checkOut()) === 200 && until(() => receipts() > before);
    },
  };
  const world = { ...usual };

  await world.runJob();

  const variables = { HOME: join(dir, "home"), NODE_EXTRA_CA_CERTS: nginx.authority };
  const watcher = kept(await startWatcher(shop.dir, clock, variables));
  const startedAt = clock.now();
  const seen = { runs: [] as Run[], incidents: [] as Incident[] };
  let minute = 0;

  /** Five minutes of visitors, with the periodic job among them and a look at their end. */
  async function passFiveMinutes() {
    for (const step of [1, 2, 3, 4, 5]) {
      clock.advance(5000);
      await world.browse(minute);
      await world.checkOut();

      if (step === 2) {
        await world.runJob();
      }

      clock.moveTo(startedAt + ++minute * MINUTE_MS);
    }

    const { runs, incidents } = await watcher.look();

    seen.runs.push(...runs);
    seen.incidents = incidents;
  }

  /** Stops early once `isOver`. */
  async function pass(minutes: number, isOver = () => false) {
    for (let passed = 0; passed < minutes && !isOver(); passed += 5) {
      await passFiveMinutes();
    }
  }

  return {
    ...{ dir, clock, postgres, redis, shop, nginx, visitors, watcher, world, seen, sql, pass },
    restoreWorld: () => Object.assign(world, usual),
  };
}

export type Stack = Awaited<ReturnType<typeof startStack>>;

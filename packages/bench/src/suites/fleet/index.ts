import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openQueue } from "@watch/fleet";
import { createWatch, type QueueOptions } from "@watch/runtime";
import pg from "pg";
import type { Figure, SuiteOptions } from "../../suite.js";

const WORKER_COUNTS = [1, 2, 4];

/** Each is due every second, which is more than the workers can run. */
const AGENT_COUNT = 300;
const WARM_UP_MS = 2_000;
const WINDOW_MS = 6_000;
const START_PATIENCE_MS = 120_000;

function writeProject(dir: string, store: string): void {
  const agent = "---\nschedule: 1s\nhost: any\nprobe: probe.lua\n---\n";

  mkdirSync(join(dir, "agents"));
  writeFileSync(join(dir, "watchd.yaml"), JSON.stringify({ store }));
  writeFileSync(join(dir, "agents/probe.lua"), "return 'Fine.'");

  for (let index = 0; index < AGENT_COUNT; index += 1) {
    writeFileSync(join(dir, `agents/probe-${index}.md`), agent);
  }
}

async function runsPerSecond(dir: string, workerCount: number): Promise<number> {
  const hub = await createWatch({ dir, env: {}, settings: { host: "hub" } });
  const signal = AbortSignal.timeout(START_PATIENCE_MS);
  let runs = 0;

  const workers = Array.from({ length: workerCount }, (_, index) =>
    fork(new URL("worker.js", import.meta.url), [dir, `worker-${index}`]).on("message", () => {
      runs += 1;
    }),
  );

  const exits = workers.map((worker) => once(worker, "exit"));

  // The scheduler takes no roaming jobs itself, so that only the workers count.
  const queue = (options: QueueOptions) => openQueue({ ...options, hosts: ["hub"] });

  try {
    await Promise.all([
      hub.start({ queue }),
      ...workers.map((worker) => once(worker, "message", { signal })),
    ]);
    await sleep(WARM_UP_MS);

    const startedAt = performance.now();

    runs = 0;
    await sleep(WINDOW_MS);

    return (1000 * runs) / (performance.now() - startedAt);
  } finally {
    for (const worker of workers.filter(({ connected }) => connected)) {
      worker.disconnect();
    }

    await Promise.all([hub.close(), ...exits]);
  }
}

async function measure(serverUrl: string, dir: string, workerCount: number): Promise<number> {
  const admin = new pg.Client(serverUrl);
  const database = `watch_bench_${randomBytes(6).toString("hex")}`;

  await admin.connect();
  await admin.query(`create database ${database}`);

  try {
    writeProject(dir, new URL(`/${database}${new URL(serverUrl).search}`, serverUrl).href);

    return await runsPerSecond(dir, workerCount);
  } finally {
    await admin.query(`drop database ${database} with (force)`);
    await admin.end();
  }
}

export default async function* fleet({ scratchDir }: SuiteOptions): AsyncIterable<Figure> {
  const serverUrl = process.env.WATCH_TEST_POSTGRES_URL;
  let alone: number | undefined;

  if (!serverUrl) {
    yield { name: "skipped", measured: "set WATCH_TEST_POSTGRES_URL to a server that it may fill" };

    return;
  }

  for (const workerCount of WORKER_COUNTS) {
    const rate = await measure(serverUrl, scratchDir(), workerCount);

    alone ??= rate;

    yield {
      name: `probe runs, ${workerCount} ${workerCount === 1 ? "worker" : "workers"}`,
      measured: `${rate.toFixed(1)} a second, ${(rate / alone).toFixed(2)} times one worker's`,
    };
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { type Queue, type QueueOptions, type RemoteSlot, WatchError } from "@watch/runtime";
import { makeWorkerUtils, type WorkerUtils } from "graphile-worker";
import type pg from "pg";
import { graphileOptions, ignore, openPool } from "./connection.js";
import { Consumer } from "./consumer.js";
import { keyOf, taskOf } from "./job.js";
import { Offers } from "./offers.js";

/** "queue" in ASCII. */
const INSTALL_LOCK_ID = 0x71_75_65_75_65;

const BACKDATE_MS = 60_000;

/** A job that is never marked done costs nothing, so closing does not wait for a lost Postgres. */
const CLOSE_PATIENCE_MS = 3_000;

/** Creates or upgrades the queue's tables, one host at a time, and drops the jobs of dead workers. */
async function install(pool: pg.Pool): Promise<WorkerUtils> {
  const lock = await pool.connect();

  try {
    await lock.query("select pg_advisory_lock($1)", [INSTALL_LOCK_ID]);

    const utils = await makeWorkerUtils(graphileOptions(pool));

    await utils.migrate();
    await utils.cleanup({ tasks: ["DELETE_PERMAFAILED_JOBS"] });

    return utils;
  } finally {
    lock.release(true);
  }
}

function explain(error: unknown): WatchError {
  const { message, code } = error as NodeJS.ErrnoException;

  return new WatchError("refused", `The job queue cannot be used: ${message || code}.`);
}

/** Most urgent first. A job that still waits is not added again. */
async function addJobs(utils: WorkerUtils, jobs: readonly RemoteSlot[]): Promise<void> {
  const now = Date.now();

  const specs = jobs.map(({ host, agent }, rank) => ({
    identifier: taskOf(host),
    payload: { agent },
    jobKey: keyOf(host, agent),
    flags: [keyOf(host, agent)],
    maxAttempts: 1,
    // Jobs leave in the order of this time. It lies well back, in case our clock is ahead.
    runAt: new Date(now - BACKDATE_MS + rank),
  }));

  // A job that is offered again keeps its place.
  await utils.addJobs(specs, true).catch((error) => {
    throw explain(error);
  });
}

/** The queue of a fleet, on graphile-worker. Give it to `watch.start` as `queue`. */
export async function openQueue(options: QueueOptions): Promise<Queue> {
  const pool = openPool(options.url);

  const utils = await install(pool).catch(async (error) => {
    await pool.end();

    throw explain(error);
  });

  const consumer = new Consumer(pool, options);
  const offers = new Offers((jobs) => addJobs(utils, jobs));

  return {
    offer: (slots, offering) => offers.make(slots, offering),

    async close() {
      const { released } = await consumer.close();
      const patience = new AbortController();

      await Promise.race([
        Promise.resolve(released).then(() => pool.end()),
        sleep(CLOSE_PATIENCE_MS, undefined, { signal: patience.signal }),
      ]).catch(ignore);

      patience.abort();
    },
  };
}

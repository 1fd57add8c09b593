import { z } from "zod";
import type { SchedulerStatus } from "../contracts/overview.js";
import { WatchError } from "../contracts/watch-error.js";
import type { StoreContext } from "../state/context.js";
import { Lease, leasesHeldHere, liveHolder } from "../state/lease.js";
import { defineState, type StateKey } from "../state/state-table.js";
import { MINUTE_MS, SECOND_MS, sleep } from "../util/clock.js";
import { digestOf, isoTime } from "../util/text.js";
import { readRoster } from "./hosts.js";

const STALLED_AFTER_MS = MINUTE_MS;
const STOP_PATIENCE_MS = MINUTE_MS;
const STOP_POLL_MS = 100;

const ticks = defineState("scheduler_tick", z.object({ at: z.number() }));

/** Names the lease's token, so that it stops only the scheduler that it was meant for. */
const stopRequests = defineState("scheduler_stop", z.object({ token: z.string() }));

/** One scheduler a folder. A SQLite store is its folder's alone, wherever that is moved. */
function schedulerKeyOf({ host, store, project }: StoreContext): StateKey {
  return {
    host,
    name: store.kind === "sqlite" ? "scheduler" : `scheduler:${digestOf(project().dir)}`,
  };
}

/** `watchd up --host hub` goes by a name that a later command in its folder is not given. */
async function findScheduler(context: StoreContext): Promise<StateKey> {
  const own = schedulerKeyOf(context);

  if (await liveHolder(context.store, own)) {
    return own;
  }

  const [renamed] = await leasesHeldHere(context.store, own.name);

  return renamed ?? own;
}

export async function takeSchedulerLease(context: StoreContext): Promise<Lease> {
  const lease = new Lease(context.store, schedulerKeyOf(context));

  try {
    const rival = await context.store.transaction((tables) => lease.take(tables, "schedule"));

    if (rival) {
      throw new WatchError(
        "refused",
        `A scheduler is already running in this folder (pid ${rival.process.pid}).`,
      );
    }

    await noteTick(context);
  } catch (error) {
    await lease.release();

    throw error;
  }

  return lease;
}

export function noteTick(context: StoreContext): Promise<void> {
  return ticks.put(context.store, schedulerKeyOf(context), { at: context.clock.now() });
}

export async function isAskedToStop(context: StoreContext, lease: Lease): Promise<boolean> {
  return (await stopRequests.get(context.store, schedulerKeyOf(context)))?.token === lease.token;
}

/** Asks through the store, not with a signal, which could reach a stranger with a reused pid. */
export async function stopScheduler(context: StoreContext): Promise<boolean> {
  const { store } = context;
  const stateKey = await findScheduler(context);
  const holder = await liveHolder(store, stateKey);
  const giveUpAt = Date.now() + STOP_PATIENCE_MS;

  if (!holder) {
    return false;
  }

  await stopRequests.put(store, stateKey, { token: holder.token });

  while ((await liveHolder(store, stateKey))?.token === holder.token) {
    if (Date.now() > giveUpAt) {
      const waited = `${STOP_PATIENCE_MS / SECOND_MS} seconds`;

      throw new WatchError(
        "refused",
        `The scheduler (pid ${holder.process.pid}) has not stopped after ${waited}.`,
      );
    }

    await sleep(STOP_POLL_MS);
  }

  return true;
}

export async function readSchedulerStatus(context: StoreContext): Promise<SchedulerStatus> {
  const stateKey = await findScheduler(context);
  const holder = await liveHolder(context.store, stateKey);
  const tick = await ticks.get(context.store, stateKey);
  const isTicking = tick !== undefined && context.clock.now() - tick.at < STALLED_AFTER_MS;
  const stateIfAlive = isTicking ? "running" : "stalled";

  const { hosts } = await readRoster(context, context.store);
  const other = hosts.find(
    ({ name, roles }) => name !== context.host && roles.includes("scheduler"),
  );
  const stateIfNotHere = other ? "running" : "stopped";
  const lastTickAt = holder ? tick?.at : (other?.lastSeenAt ?? tick?.at);

  return {
    state: holder ? stateIfAlive : stateIfNotHere,
    pid: holder?.process.pid ?? null,
    last_tick_at: lastTickAt === undefined ? null : isoTime(lastTickAt),
    has_heartbeat_url: context.project().settings.heartbeatUrl !== undefined,
  };
}

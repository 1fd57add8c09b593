import { MINUTE_MS, SECOND_MS, sleep } from "../clock.js";
import type { Runtime } from "../runtime.js";
import { Lease, liveHolder, placesHeldHere } from "../state/lease.js";
import { defineShelf, type Place } from "../state/shelf.js";
import { digestOf, isoTime } from "../text.js";
import type { SchedulerStatus } from "../views/overview.js";
import { WatchError } from "../watch-error.js";
import { readRoster } from "./fleet/hosts.js";

const STALLED_AFTER_MS = MINUTE_MS;
const STOP_PATIENCE_MS = MINUTE_MS;
const STOP_POLL_MS = 100;

const ticks = defineShelf<{ at: number }>("scheduler_tick");

/** Names the lease's token, so that it stops only the scheduler that it was meant for. */
const stopRequests = defineShelf<{ token: string }>("scheduler_stop");

/** One scheduler a folder. A SQLite store is its folder's alone, wherever that is moved. */
function placeOfScheduler({ host, store, project }: Runtime): Place {
  return {
    host,
    name: store.kind === "sqlite" ? "scheduler" : `scheduler:${digestOf(project().dir)}`,
  };
}

/** `watchd up --host hub` goes by a name that a later command in its folder is not given. */
async function findScheduler(runtime: Runtime): Promise<Place> {
  const own = placeOfScheduler(runtime);

  if (await liveHolder(runtime.store, own)) {
    return own;
  }

  const [renamed] = await placesHeldHere(runtime.store, own.name);

  return renamed ?? own;
}

export async function takeSchedulerLease(runtime: Runtime): Promise<Lease> {
  const lease = new Lease(runtime.store, placeOfScheduler(runtime));

  try {
    const rival = await runtime.store.transaction((tables) => lease.take(tables, "schedule"));

    if (rival) {
      throw new WatchError(
        "refused",
        `A scheduler is already running in this folder (pid ${rival.process.pid}).`,
      );
    }

    await noteTick(runtime);
  } catch (error) {
    await lease.release();

    throw error;
  }

  return lease;
}

export function noteTick(runtime: Runtime): Promise<void> {
  return ticks.put(runtime.store, placeOfScheduler(runtime), { at: runtime.clock.now() });
}

export async function isAskedToStop(runtime: Runtime, lease: Lease): Promise<boolean> {
  return (await stopRequests.get(runtime.store, placeOfScheduler(runtime)))?.token === lease.token;
}

/** Asks through the store, not with a signal, which could reach a stranger with a reused pid. */
export async function stopScheduler(runtime: Runtime): Promise<boolean> {
  const { store } = runtime;
  const place = await findScheduler(runtime);
  const holder = await liveHolder(store, place);
  const giveUpAt = Date.now() + STOP_PATIENCE_MS;

  if (!holder) {
    return false;
  }

  await stopRequests.put(store, place, { token: holder.token });

  while ((await liveHolder(store, place))?.token === holder.token) {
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

export async function readSchedulerStatus(runtime: Runtime): Promise<SchedulerStatus> {
  const place = await findScheduler(runtime);
  const holder = await liveHolder(runtime.store, place);
  const tick = await ticks.get(runtime.store, place);
  const isTicking = tick !== undefined && runtime.clock.now() - tick.at < STALLED_AFTER_MS;
  const stateIfAlive = isTicking ? "running" : "stalled";

  const { hosts } = await readRoster(runtime, runtime.store);
  const other = hosts.find(
    ({ name, roles }) => name !== runtime.host && roles.includes("scheduler"),
  );
  const stateIfNotHere = other ? "running" : "stopped";
  const lastTickAt = holder ? tick?.at : (other?.lastSeenAt ?? tick?.at);

  return {
    state: holder ? stateIfAlive : stateIfNotHere,
    pid: holder?.process.pid ?? null,
    last_tick_at: lastTickAt === undefined ? null : isoTime(lastTickAt),
    has_heartbeat_url: runtime.project().settings.heartbeatUrl !== undefined,
  };
}

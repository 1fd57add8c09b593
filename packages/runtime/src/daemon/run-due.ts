import { type Slot, settleAgenda } from "../agenda/agenda.js";
import { noteTick } from "../agenda/scheduler-lease.js";
import { admit } from "../budget/admission.js";
import { drainOutbox } from "../messages/drain.js";
import { tryChore } from "../messages/try-chore.js";
import { repairMemories } from "../records/memory/memory.js";
import type { Runtime } from "../run/runtime.js";
import { SECOND_MS } from "../util/clock.js";
import { pingHeartbeat } from "./heartbeat.js";
import { RunPool } from "./run-pool.js";
import { runSlot, runsHere } from "./run-slot.js";
import { StoreOutage } from "./store-outage.js";
import { Background, SLOW_CHORES, tidy } from "./upkeep.js";

const MAX_EARLINESS_MS = 15 * SECOND_MS;
const EARLINESS_SHARE = 0.05;

/** Cron starts us a little earlier or later each time, which must not cost an interval its turn. */
function isAboutDue({ schedule, dueAt }: Slot, now: number): boolean {
  const earlinessMs = schedule.kind === "interval" ? schedule.intervalMs * EARLINESS_SHARE : 0;

  return dueAt <= now + Math.min(earlinessMs, MAX_EARLINESS_MS);
}

/** One pass of the scheduler, for cron. Gives the ids of its runs, newest first. */
export async function runDue(runtime: Runtime, signal?: AbortSignal): Promise<string[]> {
  runtime.refresh();
  await tidy(runtime, "cron");
  await tryChore(runtime, repairMemories);

  const now = runtime.clock.now();
  const background = new Background(runtime);
  const runIds = new Map<Slot, string | undefined>();
  const failures: unknown[] = [];

  const pool = new RunPool(runtime, async (slot) => {
    if (signal?.aborted || runtime.closed.aborted) {
      return;
    }

    runIds.set(slot, undefined);
    await runSlot(runtime, slot, signal).then(
      (id) => runIds.set(slot, id),
      (error) => failures.push(error),
    );
    background.deliver();
  });

  let untried = (await settleAgenda(runtime)).filter(
    (slot) => !slot.isPaused && runsHere(slot, runtime) && isAboutDue(slot, now),
  );

  // A run mostly spends less than it reserves, which may leave room for one that was refused.
  for (
    let admitted = await admit(runtime, untried);
    admitted.length > 0;
    admitted = await admit(runtime, untried)
  ) {
    const started = new Set(admitted);

    // One channel can keep a run from ending when its message is ready for the others.
    const delivering = setInterval(() => background.deliver(), SECOND_MS);

    pool.offer(admitted);
    await pool.idle().finally(() => clearInterval(delivering));
    untried = untried.filter((slot) => !started.has(slot));
  }

  for (const chore of signal?.aborted ? [] : SLOW_CHORES) {
    await tryChore(runtime, chore);
  }

  // The last try is eager. It does not wait for a channel that is still busy with an earlier one.
  await Promise.all([drainOutbox(runtime, { eager: true, signal }), background.idle()]);

  if (failures.length > 0) {
    throw failures[0];
  }

  await noteTick(runtime);
  await new StoreOutage(runtime).recovered();
  await pingHeartbeat(runtime);

  return [...runIds.values()].filter((id) => id !== undefined).reverse();
}

import type { RunRecord, Tables } from "@watch/store";
import { announce, type Notices } from "../alerts/notices.js";
import { describeProgress, loadPlan } from "../plans/plan.js";
import type { Runtime } from "../runtime.js";
import { extendStreak, tracks } from "../state/agent-state.js";
import { liveHolder, revokeLease } from "../state/lease.js";
import type { StoredDetails } from "./active-run.js";

async function isOrphaned(tables: Tables, run: RunRecord): Promise<boolean> {
  const { lock } = run.details as StoredDetails;
  const holder = lock && (await liveHolder(tables, lock));

  return holder?.purpose !== run.id;
}

async function findOrphans(tables: Tables): Promise<RunRecord[]> {
  const orphans: RunRecord[] = [];

  for (const run of await tables.runs.list({ status: "running" })) {
    if (await isOrphaned(tables, run)) {
      orphans.push(run);
    }
  }

  return orphans;
}

/** So that an agent which brings its process down is not started again and again. */
async function countFailure(tables: Tables, run: RunRecord, host: string): Promise<void> {
  const place = { host, name: run.agent };
  const track = (await tracks.get(tables, place)) ?? { quietSince: run.startedAt };

  await tracks.put(tables, place, {
    ...track,
    runFailures: extendStreak(track.runFailures, run),
  });
}

async function markInterrupted(notices: Notices, run: RunRecord): Promise<void> {
  const { tables } = notices;
  const { lock, approves } = run.details as StoredDetails;
  const plan = approves ? await loadPlan(tables, approves) : undefined;
  const lastEventAt = (await tables.events.list(run.id)).at(-1)?.at ?? run.startedAt;
  const progress = plan ? describeProgress(plan.calls) : "";

  await tables.runs.update(run.id, {
    status: "interrupted",
    error: `Its process ended before the run did. ${progress}`.trim(),
    durationMs: lastEventAt - run.startedAt,
    reservedNanoUsd: 0,
  });

  if (lock) {
    await revokeLease(tables, lock, run.id);
    await countFailure(tables, run, lock.host);
  }

  if (plan) {
    notices.warn(`The approved plan ${plan.runId} was interrupted. ${progress}`);
  }
}

/** Marks as interrupted every run whose process is gone. What it spent stays booked. */
export async function recoverRuns(runtime: Runtime): Promise<void> {
  if ((await findOrphans(runtime.store)).length === 0) {
    return;
  }

  await announce(runtime, async (notices) => {
    for (const run of await findOrphans(notices.tables)) {
      await markInterrupted(notices, run);
    }
  });
}

import type { RunRecord, Tables } from "@watch/store";
import { agentCondition } from "../alerts/kinds.js";
import { announce, type Notices } from "../alerts/notices.js";
import { DAY_MS } from "../clock.js";
import type { Runtime } from "../runtime.js";
import { extendStreak, tracks } from "../state/agent-state.js";
import { liveHolder, revokeLease } from "../state/lease.js";
import type { StoredDetails } from "./active-run.js";
import { reportInterruption } from "./interruption.js";

const PROCESS_ENDED = "Its process ended before the run did.";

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

/** An agent that brings its process down must neither start again and again, nor die unheard. */
async function countFailure(notices: Notices, run: RunRecord, host: string): Promise<void> {
  const { tables } = notices;
  const place = { host, name: run.agent };
  const track = (await tracks.get(tables, place)) ?? { quietSince: run.startedAt };
  const runFailures = extendStreak(track.runFailures, run);

  await tracks.put(tables, place, { ...track, runFailures });

  if (run.trigger === "schedule" && runFailures.count > 1) {
    await notices.raise(agentCondition("stopped", place), {
      text: `${run.agent} did not finish, ${runFailures.count} times in a row. ${PROCESS_ENDED}`,
      causes: ["crash"],
      remindMs: DAY_MS,
    });
  }
}

async function markInterrupted(notices: Notices, run: RunRecord): Promise<void> {
  const { tables } = notices;
  const { lock } = run.details as StoredDetails;
  const lastEventAt = (await tables.events.list(run.id)).at(-1)?.at ?? run.startedAt;

  await tables.runs.update(run.id, {
    status: "interrupted",
    error: `${PROCESS_ENDED} ${await reportInterruption(notices, run)}`.trim(),
    durationMs: lastEventAt - run.startedAt,
    reservedNanoUsd: 0,
  });

  if (lock) {
    await revokeLease(tables, lock, run.id);
    await countFailure(notices, run, lock.host);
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

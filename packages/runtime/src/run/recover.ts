import type { RunRecord, Tables } from "@watch/store";
import type { MessageContext } from "../messages/context.js";
import { agentCondition } from "../records/alerts/kinds.js";
import { announce, type Notices } from "../records/alerts/notices.js";
import { extendStreak, runStats } from "../state/agent-state.js";
import { liveHolder, revokeLease } from "../state/lease.js";
import { detailsOf } from "../state/run-record.js";
import { DAY_MS } from "../util/clock.js";
import { reportInterruption } from "./interruption.js";

const PROCESS_ENDED = "Its process ended before the run did.";

async function isOrphaned(tables: Tables, run: RunRecord): Promise<boolean> {
  const { lock } = detailsOf(run);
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
  const stateKey = { host, name: run.agent };
  const stats = (await runStats.get(tables, stateKey)) ?? { quietSince: run.startedAt };
  const runFailures = extendStreak(stats.runFailures, run);

  await runStats.put(tables, stateKey, { ...stats, runFailures });

  if (run.trigger === "schedule" && runFailures.count > 1) {
    await notices.raise(agentCondition("stopped", stateKey), {
      text: `${run.agent} did not finish, ${runFailures.count} times in a row. ${PROCESS_ENDED}`,
      causes: ["crash"],
      remindMs: DAY_MS,
    });
  }
}

async function markInterrupted(notices: Notices, run: RunRecord): Promise<void> {
  const { tables } = notices;
  const { lock } = detailsOf(run);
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
export async function recoverRuns(context: MessageContext): Promise<void> {
  if ((await findOrphans(context.store)).length === 0) {
    return;
  }

  await announce(context, async (notices) => {
    for (const run of await findOrphans(notices.tables)) {
      await markInterrupted(notices, run);
    }
  });
}

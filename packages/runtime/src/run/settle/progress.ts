import type { RunRecord, Tables } from "@watch/store";
import { shortfalls } from "../../budget/shortfalls.js";
import { type FindingChange, isFresh } from "../../records/findings/finding.js";
import { saveRewrite } from "../../records/memory/memory.js";
import { saveUnsettled } from "../../records/series/unsettled.js";
import {
  type Checkpoint,
  checkpoints,
  extendStreak,
  MAX_WAKES_PER_HOUR,
  privateNotes,
  type RunStats,
  runStats,
} from "../../state/agent-state.js";
import { sharedKey } from "../../state/state-table.js";
import { dayOf } from "../../util/calendar.js";
import { toNanoUsd } from "../../util/money.js";
import type { ActiveRun } from "../active-run.js";
import { probeFinished, thinkCompleted } from "../conclusions.js";
import type { RunResults } from "../results.js";
import { holdsPrivateData } from "../toolbox/private-data.js";

/** How much one run moves the wake rate: it follows about the last hundred. */
const WAKE_RATE_STEP = 0.01;

/** Evidence is used up only by the stage that was meant to read it, and only if that finished. */
function evidenceRead(run: ActiveRun): Checkpoint | undefined {
  const { agent, results } = run;

  if (results.work) {
    return results.work.error === undefined ? results.checkpoint : undefined;
  }

  if (agent.probe && !probeFinished(results)) {
    return undefined;
  }

  return thinkCompleted(results) ? results.checkpoint : results.probe?.checkpoint;
}

function nextThinkFailures(
  { thinkFailures }: RunStats,
  results: RunResults,
  record: RunRecord,
): RunStats["thinkFailures"] {
  if (thinkCompleted(results)) {
    return undefined;
  }

  return results.thought || results.failure
    ? { ...extendStreak(thinkFailures, record), wasCostly: record.costNanoUsd > 0 }
    : thinkFailures;
}

/** They wait out a limit, an empty budget or a failing model. A resumed conversation is not shown them. */
function unreviewedLeads({ leads }: RunStats, { results }: ActiveRun): RunStats["leads"] {
  if (!results.probe) {
    return leads;
  }

  const hasNoReviewer = results.skipped === "no_model" || results.skipped === "no_prompt";

  return thinkCompleted(results) || hasNoReviewer ? undefined : results.leads;
}

function nextStats(
  stats: RunStats,
  run: ActiveRun,
  record: RunRecord,
  hasFreshFinding: boolean,
): RunStats {
  const { results } = run;
  // A probe that works keeps its pace while its model fails.
  const hasFailed = record.status === "error" && !probeFinished(results);
  const wakeRate = stats.wakeRate ?? 0;
  const hasNewLead = results.leads.length > (stats.leads?.length ?? 0);
  const woke = run.agent.probe ? hasFreshFinding || hasNewLead : results.before?.passed === false;
  const wokeModel = run.kind.isUnattended && results.probe && results.thought;
  const hasLooked = thinkCompleted(results) || results.skipped === "no_model";

  return {
    quietSince: hasLooked ? run.startedAt : stats.quietSince,
    runFailures: hasFailed ? extendStreak(stats.runFailures, record) : undefined,
    thinkFailures: nextThinkFailures(stats, results, record),
    wakeRate: run.kind.isUnattended
      ? wakeRate + WAKE_RATE_STEP * (Number(woke) - wakeRate)
      : wakeRate,
    wokeAt: wokeModel
      ? [...(stats.wokeAt ?? []), run.startedAt].slice(-MAX_WAKES_PER_HOUR)
      : stats.wokeAt,
    leads: unreviewedLeads(stats, run),
    isSatisfied: (results.after ?? results.before)?.passed,
  };
}

/** Saves what the next run starts from: cursors, probe state, memory and the agent's statistics. */
export async function settleProgress(
  tables: Tables,
  run: ActiveRun,
  { record, changes }: { record: RunRecord; changes: readonly FindingChange[] },
): Promise<void> {
  const { results, agent, stateKey } = run;
  const { previous } = results;

  if (!previous) {
    return;
  }

  if (results.memory !== undefined) {
    const at = run.now();

    await saveRewrite(tables, {
      agent: agent.name,
      base: previous.memory,
      text: results.memory,
      at,
    });
  }

  const leavesNotes = results.memory !== undefined || results.sightings.size > 0;

  if (results.thought && leavesNotes && holdsPrivateData(run)) {
    await privateNotes.put(tables, sharedKey(agent.name), true);
  }

  const read = evidenceRead(run);

  if (read && run.kind.keepsFindings) {
    await checkpoints.put(tables, stateKey, { ...previous.checkpoint, ...read });
    await results.series?.save(tables, run.project.mask);
  }

  if (results.recorded) {
    await saveUnsettled(tables, stateKey, []);
  }

  if (!run.kind.isOneOff) {
    await runStats.put(
      tables,
      stateKey,
      nextStats(previous.stats, run, record, changes.some(isFresh)),
    );
  }
}

/** Remembers that all that was left of the day did not see a run through. */
export async function noteShortfall(
  tables: Tables,
  { agent, project, startedAt, results }: ActiveRun,
): Promise<void> {
  const { thought, allocation } = results;

  if (
    thought?.ending === "out_of_budget" &&
    allocation &&
    allocation.reserved_usd === allocation.remaining_usd_before
  ) {
    await shortfalls.put(tables, sharedKey(agent.name), {
      day: dayOf(startedAt, project.settings.timezone),
      nanoUsd: toNanoUsd(allocation.reserved_usd),
    });
  }
}

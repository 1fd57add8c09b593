import type { RunRecord, Tables } from "@watch/store";
import { type FindingChange, isFresh } from "../findings/finding.js";
import { saveRewrite } from "../memory/memory.js";
import type { ActiveRun } from "../run/active-run.js";
import { type Course, isSpeechless, probeFinished, thinkCompleted } from "../run/course.js";
import {
  type Bookmark,
  bookmarks,
  extendStreak,
  type Track,
  tracks,
} from "../state/agent-state.js";

/** How much one run moves the wake rate: it follows about the last hundred. */
const WAKE_RATE_STEP = 0.01;

/** Evidence is used up only by the stage that was meant to read it, and only if that finished. */
function evidenceRead(run: ActiveRun, course: Course): Bookmark | undefined {
  const { agent, notebook } = run;

  if (course.work) {
    return course.work.error === undefined ? notebook.bookmark : undefined;
  }

  if (agent.probe && !probeFinished(course)) {
    return undefined;
  }

  return thinkCompleted(course) && !isSpeechless(run, course)
    ? notebook.bookmark
    : course.probe?.bookmark;
}

function nextThinkFailures(
  { thinkFailures }: Track,
  course: Course,
  record: RunRecord,
): Track["thinkFailures"] {
  if (thinkCompleted(course)) {
    return undefined;
  }

  return course.thought || course.failure
    ? { ...extendStreak(thinkFailures, record), wasCostly: record.costNanoUsd > 0 }
    : thinkFailures;
}

function nextTrack(
  track: Track,
  run: ActiveRun,
  course: Course,
  record: RunRecord,
  hasFreshFinding: boolean,
): Track {
  // A probe that works keeps its pace while its model fails.
  const hasFailed = record.status === "error" && !probeFinished(course);
  const wakeRate = track.wakeRate ?? 0;
  const woke = run.agent.probe ? hasFreshFinding : course.before?.passed === false;
  const hasLooked = thinkCompleted(course) || course.skipped === "no_model";

  return {
    quietSince: hasLooked ? run.startedAt : track.quietSince,
    runFailures: hasFailed ? extendStreak(track.runFailures, record) : undefined,
    thinkFailures: nextThinkFailures(track, course, record),
    wakeRate:
      run.trigger === "schedule" ? wakeRate + WAKE_RATE_STEP * (Number(woke) - wakeRate) : wakeRate,
    isSatisfied: (course.after ?? course.before)?.passed,
  };
}

/** Saves what the next run starts from: cursors, probe state, memory and the agent's track. */
export async function settleProgress(
  tables: Tables,
  run: ActiveRun,
  course: Course,
  { record, changes }: { record: RunRecord; changes: readonly FindingChange[] },
): Promise<void> {
  const { notebook, agent, place } = run;
  const { recollection } = course;

  if (!recollection) {
    return;
  }

  if (notebook.memory !== undefined) {
    const at = run.runtime.clock.now();

    await saveRewrite(tables, {
      agent: agent.name,
      base: recollection.memory,
      text: notebook.memory,
      at,
    });
  }

  const read = evidenceRead(run, course);

  if (read && run.adHoc !== "ask") {
    await bookmarks.put(tables, place, { ...recollection.bookmark, ...read });
  }

  if (!run.adHoc) {
    await tracks.put(
      tables,
      place,
      nextTrack(recollection.track, run, course, record, changes.some(isFresh)),
    );
  }
}

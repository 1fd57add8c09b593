import type { RunRecord, Tables } from "@watch/store";
import { Notices } from "../alerts/notices.js";
import { enqueue } from "../outbox/enqueue.js";
import type { StoredPlan } from "../plans/plan.js";
import { draftPlan, queuePlan } from "../plans/propose.js";
import { dropHold } from "../portfolio/holds.js";
import { noteShortfall } from "../portfolio/shortfalls.js";
import { trackPullRequests } from "../ratings/pull-requests.js";
import { rateByVerifier } from "../ratings/rate.js";
import type { ActiveRun, StoredDetails } from "../run/active-run.js";
import { type Course, hasReported } from "../run/course.js";
import { reportInterruption } from "../run/interruption.js";
import { createButtons } from "../talk/buttons.js";
import { settleFindings } from "./findings.js";
import { type Ending, endingOf, verdictOf } from "./judge.js";
import { composeMessage, hasNews, type Settlement } from "./message.js";
import { settleProgress } from "./progress.js";
import { reportPathOf } from "./report-file.js";
import { resultOf } from "./result.js";
import { reportTroubles } from "./troubles.js";

type Outcome = Ending & Pick<RunRecord, "verdict" | "result">;

function finish(record: RunRecord, run: ActiveRun, course: Course, outcome: Outcome): RunRecord {
  const { notebook, project, runtime } = run;

  const details: StoredDetails = {
    ...(record.details as StoredDetails),
    model: course.thought?.model ?? null,
    turns: course.thought?.turns ?? 0,
    verification_before: course.before ?? null,
    verification_after: course.after ?? null,
    findings: [...notebook.sightings.values()].map(({ source: _source, ...finding }) => finding),
    looked_at: notebook.lookedAt,
    failed_looks: notebook.failedLooks,
    report_path: outcome.status === "quiet" ? null : reportPathOf(project, run.id),
  };

  return {
    ...record,
    ...outcome,
    details,
    durationMs: Math.max(0, runtime.clock.now() - run.startedAt),
  };
}

function save(tables: Tables, record: RunRecord, awaitsRating: boolean): Promise<void> {
  const { status, verdict, result, error, details, durationMs } = record;
  const changes = { status, verdict, result, error, details, durationMs, awaitsRating };

  return tables.runs.update(record.id, { ...changes, reservedNanoUsd: 0 });
}

/** Keeps only its spend and what it did outside, so that the next run sees the same evidence. */
async function settleInterrupted(
  notices: Notices,
  record: RunRecord,
  run: ActiveRun,
  course: Course,
): Promise<RunRecord> {
  const { tables } = notices;
  const error = `The run was interrupted. ${await reportInterruption(notices, record)}`.trim();
  const result = course.thought?.text ?? "";
  const finished = finish(record, run, course, {
    status: "interrupted",
    error,
    verdict: null,
    result,
  });

  await trackPullRequests(tables, run);
  await notices.send();
  await save(tables, finished, false);

  return finished;
}

/** Only a run that went well may propose: half a plan is worse than none. */
async function settlePlan(
  tables: Tables,
  run: ActiveRun,
  course: Course,
  ending: Ending,
): Promise<Ending & { plan?: StoredPlan }> {
  const plan = ["success", "quiet"].includes(ending.status) ? draftPlan(run, course) : undefined;

  if (!plan) {
    return ending;
  }

  const twin = await queuePlan(tables, run, plan);

  if (!twin) {
    return { status: "pending", error: null, plan };
  }

  return ending.status === "quiet"
    ? ending
    : { status: "superseded", error: `The same plan is ${twin.state} already, as ${twin.runId}.` };
}

/** Good news needs no rating, and neither does what the owner was never shown. */
function needsRating(run: ActiveRun, record: RunRecord, isShown: boolean): boolean {
  const hasOutput =
    record.status === "success" || (record.status === "incomplete" && record.result !== "");

  return record.funded && hasOutput && isShown && record.verdict !== "all_clear" && !run.adHoc;
}

async function settleFinished(
  notices: Notices,
  started: RunRecord,
  run: ActiveRun,
  course: Course,
): Promise<RunRecord> {
  const { tables } = notices;
  const { findings, changes } = await settleFindings(tables, run, course);
  const { plan, ...ending } = await settlePlan(tables, run, course, endingOf(run, course, changes));

  const record = finish(started, run, course, {
    ...ending,
    verdict: verdictOf(run, course, findings),
    result: resultOf(run, course, findings),
  });

  const settlement: Settlement = { record, changes, notices, plan };
  const isNews = hasNews(run, course, settlement);

  await save(tables, record, needsRating(run, record, isNews || run.trigger !== "schedule"));
  await settleProgress(tables, run, course, settlement);
  await rateByVerifier(tables, run, course.after);
  await trackPullRequests(tables, run);
  await noteShortfall(tables, run, course);
  await reportTroubles(notices, run, course, findings);

  if (course.before?.passed || course.skipped === "nothing_new") {
    await dropHold(notices, run.agent);
  }

  if (isNews || (notices.markdown && !hasReported(run, course))) {
    const message = composeMessage(run, course, settlement);
    const buttons = isNews ? await createButtons(tables, run, settlement) : undefined;

    await enqueue(run.runtime, tables, { ...message, buttons }, run.id);
  } else {
    await notices.send();
  }

  return record;
}

/** Commits result, findings, cursors, memory, plan and message together, or none of them. */
export function settle(run: ActiveRun, course: Course): Promise<RunRecord> {
  return run.persist(async (tables) => {
    const record = (await tables.runs.get(run.id)) as RunRecord;
    const notices = new Notices(run.runtime, tables);

    // Settled by an attempt whose answer was lost, or taken for dead by another process.
    if (record.status !== "running") {
      return record;
    }

    return course.interrupted
      ? settleInterrupted(notices, record, run, course)
      : settleFinished(notices, record, run, course);
  });
}

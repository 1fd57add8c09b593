import type { RunRecord, Tables } from "@watch/store";
import { dropHold } from "../../budget/holds.js";
import { limitRatingRequests } from "../../budget/rating-requests.js";
import type { MessageContext } from "../../messages/context.js";
import { Notices } from "../../records/alerts/notices.js";
import type { StoredPlan } from "../../records/plans/plan.js";
import { detailsOf, type StoredDetails } from "../../state/run-record.js";
import type { ActiveRun } from "../active-run.js";
import { reportInterruption } from "../interruption.js";
import { answerQuestion } from "./answer.js";
import { settleFindings } from "./findings.js";
import { type Ending, endingOf, verdictOf } from "./judge.js";
import type { Settlement } from "./message.js";
import { noteShortfall, settleProgress } from "./progress.js";
import { draftPlan, queuePlan } from "./propose.js";
import { rateByVerifier, trackPullRequests } from "./ratings.js";
import { reportPathOf } from "./report-file.js";
import { resultOf } from "./result.js";
import { isShown, tell } from "./tell.js";
import { reportTroubles } from "./troubles.js";

type Outcome = Ending & Pick<RunRecord, "verdict" | "result">;

function finish(record: RunRecord, run: ActiveRun, outcome: Outcome): RunRecord {
  const { results, project } = run;

  const details: StoredDetails = {
    ...detailsOf(record),
    model: results.thought?.model ?? null,
    turns: results.thought?.turns ?? 0,
    verification_before: results.before ?? null,
    verification_after: results.after ?? null,
    findings: [...results.sightings.values()].map(
      ({ source: _source, logged: _logged, ...finding }) => finding,
    ),
    looked_at: results.lookedAt,
    failed_looks: results.failedLooks,
    report_path: outcome.status === "quiet" ? null : reportPathOf(project, run.id),
  };

  return {
    ...record,
    ...outcome,
    details,
    durationMs: Math.max(0, run.now() - run.startedAt),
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
): Promise<RunRecord> {
  const { tables } = notices;
  const error = `The run was interrupted. ${await reportInterruption(notices, record)}`.trim();
  const result = run.results.thought?.text ?? "";
  const finished = finish(record, run, {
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
  ending: Ending,
): Promise<Ending & { plan?: StoredPlan }> {
  const plan = ["success", "quiet"].includes(ending.status) ? draftPlan(run) : undefined;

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
function needsRating(run: ActiveRun, record: RunRecord, wasShown: boolean): boolean {
  const hasOutput =
    record.status === "success" || (record.status === "incomplete" && record.result !== "");

  return (
    record.funded && hasOutput && wasShown && record.verdict !== "all_clear" && !run.kind.isOneOff
  );
}

async function settleFinished(
  notices: Notices,
  started: RunRecord,
  run: ActiveRun,
): Promise<RunRecord> {
  const { results } = run;
  const { tables } = notices;
  const { findings, changes, hasExplained } = await settleFindings(tables, run);
  const { plan, ...ending } = await settlePlan(tables, run, endingOf(run, changes));

  const record = finish(started, run, {
    ...ending,
    verdict: verdictOf(run, findings),
    result: resultOf(run, findings),
  });

  const settlement: Settlement = { record, changes, notices, plan, hasExplained };
  const awaitsRating = needsRating(run, record, isShown(run, settlement));

  await save(tables, record, awaitsRating);
  await settleProgress(tables, run, settlement);
  await rateByVerifier(tables, run, results.after);

  if (awaitsRating) {
    await limitRatingRequests(notices.context, tables);
  }

  await trackPullRequests(tables, run);
  await noteShortfall(tables, run);
  await reportTroubles(notices, run, findings);

  if (results.before?.passed || results.skipped === "nothing_new") {
    await dropHold(notices, run.agent);
  }

  await (run.question
    ? answerQuestion(run, run.question, settlement)
    : tell(run, settlement, findings));

  return record;
}

/** Commits result, findings, cursors, memory, plan and message together, or none of them. */
export function settle(context: MessageContext, run: ActiveRun): Promise<RunRecord> {
  return run.persist(async (tables) => {
    const record = (await tables.runs.get(run.id)) as RunRecord;
    const notices = new Notices(context, tables);

    // Settled by an attempt whose answer was lost, or taken for dead by another process.
    if (record.status !== "running") {
      return record;
    }

    return run.results.interrupted
      ? settleInterrupted(notices, record, run)
      : settleFinished(notices, record, run);
  });
}

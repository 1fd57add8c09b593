import type { MessageRecord, RunRecord, Tables } from "@watch/store";
import { toUsd } from "../money.js";
import { loadPlan, toPlan } from "../plans/plan.js";
import { NO_DETAILS, type StoredDetails } from "../run/active-run.js";
import { isoTime } from "../text.js";
import type { Outcome, Rating, Run, RunStatus, Trigger, Undelivered, Verdict } from "./run.js";

const PLAN_STATUSES = new Set(["pending", "approved", "rejected", "superseded", "expired"]);

export const UNDELIVERED_STATES = ["pending", "refused"];

/** An unknown cost is never shown as zero. */
export function costOf(spend: { costNanoUsd: number; hasUnknownCost: boolean }): number | null {
  return spend.hasUnknownCost ? null : toUsd(spend.costNanoUsd);
}

export function toUndelivered({
  runId,
  channel,
  state,
  attempts,
  error,
  createdAt,
}: MessageRecord): Undelivered {
  return {
    run_id: runId,
    channel,
    state: state as Undelivered["state"],
    attempts,
    error,
    created_at: isoTime(createdAt),
  };
}

async function ratingsOf(tables: Tables, run: RunRecord): Promise<Rating[]> {
  const ratings = run.rating === null ? [] : await tables.ratings.list(run.id);

  return ratings.map(({ value, source, note, at }) => ({
    value: value as Outcome,
    source,
    note,
    rated_at: isoTime(at),
  }));
}

async function toRun(
  tables: Tables,
  run: RunRecord,
  messages: readonly MessageRecord[],
): Promise<Run> {
  const stored: StoredDetails = { ...NO_DETAILS, ...(run.details as StoredDetails) };
  const { lock: _lock, actions: _actions, ...details } = stored;
  const planId = PLAN_STATUSES.has(run.status) ? run.id : details.approves;
  const plan = planId ? await loadPlan(tables, planId) : undefined;

  return {
    id: run.id,
    agent: run.agent,
    goal: run.goal,
    host: run.host,
    trigger: run.trigger as Trigger,
    status: run.status as RunStatus,
    verdict: run.verdict as Verdict | null,
    result: run.result,
    error: run.error,
    cost_usd: costOf(run),
    input_tokens: run.inputTokens,
    output_tokens: run.outputTokens,
    started_at: isoTime(run.startedAt),
    duration_ms: run.durationMs,
    agent_hash: run.revision,
    ...details,
    outcome: run.rating as Outcome | null,
    awaits_rating: run.awaitsRating,
    outcome_ratings: await ratingsOf(tables, run),
    plan: plan ? toPlan(plan) : null,
    undelivered: messages.filter(({ runId }) => runId === run.id).map(toUndelivered),
  };
}

export async function toRuns(tables: Tables, records: readonly RunRecord[]): Promise<Run[]> {
  const messages = await tables.outbox.list({
    states: UNDELIVERED_STATES,
    runIds: records.map(({ id }) => id),
  });

  return Promise.all(records.map((record) => toRun(tables, record, messages)));
}

import type { MessageRecord, RunRecord, Tables } from "@watch/store";
import { z } from "zod";
import { OUTCOMES, type Rating, type Run, TRIGGERS, type Undelivered } from "../contracts/run.js";
import { loadPlan, toPlan } from "../records/plans/plan.js";
import { detailsOf, outcomeOf } from "../state/run-record.js";
import { costOf } from "../util/money.js";
import { isoTime } from "../util/text.js";

const PLAN_STATUSES = new Set(["pending", "approved", "rejected", "superseded", "expired"]);

export const UNDELIVERED_STATES = ["pending", "refused"] as const;

const outcomeSchema = z.enum(OUTCOMES);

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
    state: z.enum(UNDELIVERED_STATES).parse(state),
    attempts,
    error,
    created_at: isoTime(createdAt),
  };
}

async function ratingsOf(tables: Tables, run: RunRecord): Promise<Rating[]> {
  const ratings = run.rating === null ? [] : await tables.ratings.list(run.id);

  return ratings.map(({ value, source, note, at }) => ({
    value: outcomeSchema.parse(value),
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
  const { lock: _lock, actions: _actions, ...details } = detailsOf(run);
  const planId = PLAN_STATUSES.has(run.status) ? run.id : details.approves;
  const plan = planId ? await loadPlan(tables, planId) : undefined;

  return {
    id: run.id,
    agent: run.agent,
    goal: run.goal,
    host: run.host,
    trigger: z.enum(TRIGGERS).parse(run.trigger),
    ...outcomeOf(run),
    result: run.result,
    error: run.error,
    cost_usd: costOf(run),
    input_tokens: run.inputTokens,
    output_tokens: run.outputTokens,
    started_at: isoTime(run.startedAt),
    duration_ms: run.durationMs,
    agent_hash: run.revision,
    ...details,
    outcome: outcomeSchema.nullable().parse(run.rating),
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

import { sql } from "kysely";
import type { Session } from "../database.js";
import type { Db } from "../schema.js";
import type { SpendRecord, SpendTable, SpendTotal } from "../tables/spend.js";
import { pick } from "../values.js";
import { changeRun, requireTalliedRun, SPEND_PERIOD_MS, tallyCall } from "./run-totals.js";

const KEY = ["runId", "call"] as const;
const FIELDS = [
  "at",
  "model",
  "costNanoUsd",
  "inputTokens",
  "outputTokens",
  "cacheReadTokens",
  "cacheWriteTokens",
  "reasoningTokens",
] as const;

function listCalls(db: Db, runId: string): Promise<SpendRecord[]> {
  return db.selectFrom("spend").selectAll().where("runId", "=", runId).orderBy("call").execute();
}

function sum(calls: SpendRecord[], field: "costNanoUsd" | "inputTokens" | "outputTokens"): number {
  return calls.reduce((total, call) => total + (call[field] ?? 0), 0);
}

async function book(db: Db, call: SpendRecord): Promise<void> {
  const run = await requireTalliedRun(db, call.runId);
  const earlier = await listCalls(db, call.runId);

  const booked = await db
    .insertInto("spend")
    .values(pick(call, [...KEY, ...FIELDS]))
    .onConflict((conflict) => conflict.columns(KEY).doUpdateSet(pick(call, FIELDS)))
    .returningAll()
    .executeTakeFirstOrThrow();

  const corrected = earlier.find((other) => other.call === booked.call);
  const calls = [...earlier.filter((other) => other !== corrected), booked];

  await tallyCall(db, run, booked, 1);

  if (corrected) {
    await tallyCall(db, run, corrected, -1);
  }

  await changeRun(db, call.runId, run, {
    costNanoUsd: sum(calls, "costNanoUsd"),
    hasUnknownCost: calls.some(({ costNanoUsd }) => costNanoUsd === null),
    inputTokens: sum(calls, "inputTokens"),
    outputTokens: sum(calls, "outputTokens"),
  });
}

/** Whole periods come from the rollup. Only the calls before the first of them are read. */
async function totalsSince(db: Db, at: number): Promise<SpendTotal[]> {
  const firstPeriod = Math.ceil(at / SPEND_PERIOD_MS) * SPEND_PERIOD_MS;

  const periods = db
    .selectFrom("spendTotals")
    .select(["agent", "goal", "costNanoUsd", "unknownCosts"])
    .where("periodStart", ">=", firstPeriod);

  const earlyCalls = db
    .selectFrom("spend")
    .innerJoin("runs", "runs.id", "spend.runId")
    .select([
      "agent",
      "goal",
      sql<number>`coalesce(spend.cost_nano_usd, 0)`.as("costNanoUsd"),
      sql<number>`case when spend.cost_nano_usd is null then 1 else 0 end`.as("unknownCosts"),
    ])
    .where("at", ">=", at)
    .where("at", "<", firstPeriod);

  const rows = await db
    .selectFrom(periods.unionAll(earlyCalls).as("parts"))
    .select(({ fn }) => [
      "agent",
      "goal",
      fn.sum<number>("costNanoUsd").as("costNanoUsd"),
      fn.sum<number>("unknownCosts").as("unknownCosts"),
    ])
    .groupBy(["agent", "goal"])
    .orderBy("agent")
    .orderBy("goal", (order) => order.asc().nullsFirst())
    .execute();

  return rows.map((total) => ({ ...total, hasUnknownCost: total.unknownCosts > 0 }));
}

export function spendTable(session: Session): SpendTable {
  return {
    put: (call) => session.write((db) => book(db, call)),
    list: (runId) => listCalls(session.db, runId),
    totalsSince: (at) => totalsSince(session.db, at),
  };
}

import type { Selectable, Updateable } from "kysely";
import type { Db, Schema } from "../schema.js";
import type { SpendRecord } from "../tables/spend.js";
import { pick } from "../values.js";
import { addToRollup, type Sign } from "./rollup.js";

/** Every time zone's day starts on a quarter of an hour. */
export const SPEND_PERIOD_MS = 15 * 60_000;

export const TALLY_GROUP = [
  "day",
  "agent",
  "goal",
  "revision",
  "status",
  "verdict",
  "rating",
  "funded",
] as const;
export const TALLY_AMOUNTS = ["costNanoUsd", "inputTokens", "outputTokens"] as const;
export const TALLIED = [...TALLY_GROUP, ...TALLY_AMOUNTS, "hasUnknownCost"] as const;

type TalliedRun = Pick<Selectable<Schema["runs"]>, (typeof TALLIED)[number]>;

export function tallyRun(db: Db, run: TalliedRun, sign: Sign): Promise<void> {
  const amounts = { ...pick(run, TALLY_AMOUNTS), unknownCosts: run.hasUnknownCost };

  return addToRollup(db, "runTallies", pick(run, TALLY_GROUP), amounts, sign);
}

export function tallyCall(
  db: Db,
  { agent, goal }: TalliedRun,
  { at, costNanoUsd }: SpendRecord,
  sign: Sign,
): Promise<void> {
  const periodStart = Math.floor(at / SPEND_PERIOD_MS) * SPEND_PERIOD_MS;
  const amounts = { costNanoUsd: costNanoUsd ?? 0, unknownCosts: Number(costNanoUsd === null) };

  return addToRollup(db, "spendTotals", { periodStart, agent, goal }, amounts, sign);
}

export function findTalliedRun(db: Db, id: string): Promise<TalliedRun | undefined> {
  return db.selectFrom("runs").select(TALLIED).where("id", "=", id).executeTakeFirst();
}

export async function requireTalliedRun(db: Db, id: string): Promise<TalliedRun> {
  const run = await findTalliedRun(db, id);

  if (!run) {
    throw new RangeError(`There is no run ${JSON.stringify(id)}.`);
  }

  return run;
}

/** The only way that a stored run changes, so that both rollups stay in step with it. */
export async function changeRun(
  db: Db,
  id: string,
  before: TalliedRun,
  changes: Updateable<Schema["runs"]>,
): Promise<void> {
  const after = await db
    .updateTable("runs")
    .set(changes)
    .where("id", "=", id)
    .returning(TALLIED)
    .executeTakeFirstOrThrow();

  if (TALLIED.some((column) => before[column] !== after[column])) {
    await tallyRun(db, after, 1);
    await tallyRun(db, before, -1);
  }

  if (before.agent !== after.agent || before.goal !== after.goal) {
    for (const call of await db.selectFrom("spend").selectAll().where("runId", "=", id).execute()) {
      await tallyCall(db, after, call, 1);
      await tallyCall(db, before, call, -1);
    }
  }
}

import { sql } from "kysely";
import type { Db } from "../schema.js";

/** The column that counts what each rollup's row sums. At 0 the row goes. */
const COUNTERS = { runTallies: "runs", spendTotals: "calls" } as const;

/** 1 counts something in, and -1 takes it back out. */
export type Sign = 1 | -1;

/** Adds amounts to the row of a group, or subtracts them. */
export async function addToRollup(
  db: Db,
  table: keyof typeof COUNTERS,
  group: Record<string, string | number | null>,
  amounts: Record<string, number>,
  sign: Sign,
): Promise<void> {
  // Parts of a group may be null, which a primary key does not allow.
  const key = JSON.stringify(Object.values(group));
  const counter = COUNTERS[table];
  const changes = Object.entries({ ...amounts, [counter]: 1 });

  const first = changes.map(([column, amount]) => [column, sign * amount]);
  const sums = changes.map(([column, amount]) => [
    column,
    sql`${sql.ref(`${table}.${column}`)} + ${sign * amount}`,
  ]);

  await db
    .insertInto(table)
    .values({ key, ...group, ...Object.fromEntries(first) })
    .onConflict((conflict) => conflict.column("key").doUpdateSet(Object.fromEntries(sums)))
    .execute();

  if (sign < 0) {
    await db.deleteFrom(table).where("key", "=", key).where(sql.ref(counter), "=", 0).execute();
  }
}

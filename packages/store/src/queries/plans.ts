import type { Selectable } from "kysely";
import type { Session } from "../database.js";
import type { Schema } from "../schema.js";
import type { PlanRecord, PlanTable } from "../tables/plans.js";
import { pick, toJson } from "../values.js";

const FIELDS = ["agent", "host", "state", "digest", "createdAt", "expiresAt"] as const;

function toRecord(row: Selectable<Schema["plans"]>): PlanRecord {
  return { ...row, body: JSON.parse(row.body) };
}

export function planTable(session: Session): PlanTable {
  return {
    put: (plan) =>
      session.write(async (db) => {
        const columns = { ...pick(plan, FIELDS), body: toJson(plan.body) };

        await db
          .insertInto("plans")
          .values({ runId: plan.runId, ...columns })
          .onConflict((conflict) => conflict.column("runId").doUpdateSet(columns))
          .execute();
      }),

    async get(runId) {
      const row = await session.db
        .selectFrom("plans")
        .selectAll()
        .where("runId", "=", runId)
        .executeTakeFirst();

      return row && toRecord(row);
    },

    async list(filter) {
      const rows = await session.db
        .selectFrom("plans")
        .selectAll()
        .where(({ and }) => and(pick(filter, ["state", "agent", "host"])))
        .orderBy("createdAt", "desc")
        .orderBy("runId", "desc")
        .execute();

      return rows.map(toRecord);
    },

    deleteBefore: (state, at) =>
      session.write(async (db) => {
        await db
          .deleteFrom("plans")
          .where("state", "=", state)
          .where("createdAt", "<", at)
          .execute();
      }),
  };
}

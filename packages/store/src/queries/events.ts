import type { Session } from "../database.js";
import type { EventTable } from "../tables/events.js";
import { pick, toJson } from "../values.js";
import { inBatches } from "./batches.js";

export function eventTable(session: Session): EventTable {
  return {
    append: (events) =>
      session.write(async (db) => {
        const rows = events.map((event) => ({
          ...pick(event, ["runId", "sequence", "at"]),
          body: toJson(event.body),
        }));

        for (const batch of inBatches(rows)) {
          await db
            .insertInto("events")
            .values(batch)
            .onConflict((conflict) => conflict.doNothing())
            .execute();
        }
      }),

    async list(runId, afterSequence = 0) {
      const rows = await session.db
        .selectFrom("events")
        .selectAll()
        .where("runId", "=", runId)
        .where("sequence", ">", afterSequence)
        .orderBy("sequence")
        .execute();

      return rows.map((row) => ({ ...row, body: JSON.parse(row.body) }));
    },

    deleteBefore: (at) =>
      session.write(async (db) => {
        const { numDeletedRows } = await db
          .deleteFrom("events")
          .where("at", "<", at)
          .executeTakeFirst();

        return Number(numDeletedRows);
      }),
  };
}

import type { Session } from "../database.js";
import type { EventTable } from "../tables/events.js";
import { pick, toJson } from "../values.js";

/** Both databases limit the parameters of one statement. */
const EVENTS_PER_INSERT = 500;

export function eventTable(session: Session): EventTable {
  return {
    append: (events) =>
      session.write(async (db) => {
        const rows = events.map((event) => ({
          ...pick(event, ["runId", "sequence", "at"]),
          body: toJson(event.body),
        }));

        while (rows.length > 0) {
          await db
            .insertInto("events")
            .values(rows.splice(0, EVENTS_PER_INSERT))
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

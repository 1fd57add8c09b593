import type { Session } from "../database.js";
import type { FindingHistoryTable } from "../tables/finding-history.js";
import { pick, toJson } from "../values.js";
import { inBatches } from "./batches.js";
import { deleteUnclaimedBefore } from "./incident-rows.js";

const FIELDS = ["agent", "host", "key", "at", "kind", "incidentId"] as const;

export function findingHistoryTable(session: Session): FindingHistoryTable {
  return {
    append: (events) =>
      session.write(async (db) => {
        const rows = events.map((event) => ({
          ...pick(event, FIELDS),
          details: toJson(event.details),
        }));

        for (const batch of inBatches(rows)) {
          await db.insertInto("findingHistory").values(batch).execute();
        }
      }),

    async list(filter) {
      const rows = await session.db
        .selectFrom("findingHistory")
        .select([...FIELDS, "details"])
        .where(({ and }) => and(pick(filter, ["agent", "host", "key", "incidentId"])))
        .orderBy("position")
        .execute();

      return rows.map((row) => ({ ...row, details: JSON.parse(row.details) }));
    },

    deleteBefore: (at) => deleteUnclaimedBefore(session, "findingHistory", at),
  };
}

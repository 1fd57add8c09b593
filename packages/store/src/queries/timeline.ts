import type { Session } from "../database.js";
import type { TimelineTable } from "../tables/timeline.js";
import { pick, toJson } from "../values.js";
import { inBatches } from "./batches.js";
import { deleteUnclaimedBefore } from "./incident-rows.js";

const FIELDS = ["host", "at", "kind", "text", "incidentId"] as const;

export function timelineTable(session: Session): TimelineTable {
  return {
    append: (entries) =>
      session.write(async (db) => {
        const rows = entries.map((entry) => ({
          ...pick(entry, FIELDS),
          details: toJson(entry.details),
        }));

        for (const batch of inBatches(rows)) {
          await db.insertInto("timeline").values(batch).execute();
        }
      }),

    async list({ since = 0, until = Number.MAX_SAFE_INTEGER, ...filter }) {
      const rows = await session.db
        .selectFrom("timeline")
        .select([...FIELDS, "details"])
        .where(({ and }) => and(pick(filter, ["incidentId"])))
        .where("at", ">=", since)
        .where("at", "<=", until)
        .orderBy("at")
        .orderBy("position")
        .execute();

      return rows.map((row) => ({ ...row, details: JSON.parse(row.details) }));
    },

    deleteBefore: (at) => deleteUnclaimedBefore(session, "timeline", at),
  };
}

import type { Session } from "../database.js";
import type { RatingTable } from "../tables/ratings.js";
import { pick } from "../values.js";
import { changeRun, requireTalliedRun } from "./run-totals.js";

const FIELDS = ["runId", "value", "source", "note", "at"] as const;

export function ratingTable(session: Session): RatingTable {
  return {
    append: (rating) =>
      session.write(async (db) => {
        const run = await requireTalliedRun(db, rating.runId);

        await db.insertInto("ratings").values(pick(rating, FIELDS)).execute();
        await changeRun(db, rating.runId, run, { rating: rating.value, awaitsRating: false });
      }),

    list: (runId) =>
      session.db
        .selectFrom("ratings")
        .select(FIELDS)
        .where("runId", "=", runId)
        .orderBy("position")
        .execute(),
  };
}

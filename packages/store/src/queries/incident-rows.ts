import type { Session } from "../database.js";

/** The tables whose rows may belong to an incident. */
type TableName = "findingHistory" | "timeline";

export function deleteUnclaimedBefore(
  session: Session,
  table: TableName,
  at: number,
): Promise<void> {
  return session.write(async (db) => {
    await db
      .deleteFrom(table)
      .where("at", "<", at)
      .where((where) =>
        where.or([
          where("incidentId", "is", null),
          where("incidentId", "not in", where.selectFrom("incidents").select("id")),
        ]),
      )
      .execute();
  });
}

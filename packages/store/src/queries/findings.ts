import type { Session } from "../database.js";
import type { FindingTable } from "../tables/findings.js";
import { pick, toJson } from "../values.js";
import { oneOf } from "./one-of.js";

const KEY = ["agent", "host", "key"] as const;
const FIELDS = ["title", "severity", "state", "changedAt"] as const;

export function findingTable(session: Session): FindingTable {
  return {
    put: (finding) =>
      session.write(async (db) => {
        const columns = { ...pick(finding, FIELDS), details: toJson(finding.details) };

        await db
          .insertInto("findings")
          .values({ ...pick(finding, KEY), ...columns })
          .onConflict((conflict) => conflict.columns(KEY).doUpdateSet(columns))
          .execute();
      }),

    async list(filter = {}) {
      const rows = await session.db
        .selectFrom("findings")
        .selectAll()
        .where(({ and }) => and(pick(filter, KEY)))
        .where(oneOf("state", filter.states))
        .orderBy("changedAt", "desc")
        .orderBy("agent")
        .orderBy("host")
        .orderBy("key")
        .execute();

      return rows.map((row) => ({ ...row, details: JSON.parse(row.details) }));
    },

    delete: ({ agent, host, key }) =>
      session.write(async (db) => {
        await db
          .deleteFrom("findings")
          .where(({ and }) => and({ agent, host, key }))
          .execute();
      }),

    deleteBefore: (state, at) =>
      session.write(async (db) => {
        await db
          .deleteFrom("findings")
          .where("state", "=", state)
          .where("changedAt", "<", at)
          .execute();
      }),
  };
}

import type { Session } from "../database.js";
import type { StateTable } from "../tables/state.js";
import { pick, toJson } from "../values.js";

const KEY = ["kind", "host", "name"] as const;

export function stateTable(session: Session): StateTable {
  return {
    async get({ kind, host, name }) {
      const row = await session.db
        .selectFrom("state")
        .select("value")
        .where("kind", "=", kind)
        .where("host", "=", host)
        .where("name", "=", name)
        .executeTakeFirst();

      return row && JSON.parse(row.value);
    },

    put: (key, value) =>
      session.write(async (db) => {
        const columns = { value: toJson(value) };

        await db
          .insertInto("state")
          .values({ ...pick(key, KEY), ...columns })
          .onConflict((conflict) => conflict.columns(KEY).doUpdateSet(columns))
          .execute();
      }),

    delete: ({ kind, host, name }) =>
      session.write(async (db) => {
        await db
          .deleteFrom("state")
          .where("kind", "=", kind)
          .where("host", "=", host)
          .where("name", "=", name)
          .execute();
      }),

    async list(kind, host) {
      const query = session.db
        .selectFrom("state")
        .selectAll()
        .where("kind", "=", kind)
        .orderBy("host")
        .orderBy("name");
      const rows = await (host === undefined ? query : query.where("host", "=", host)).execute();

      return rows.map((row) => ({ ...row, value: JSON.parse(row.value) }));
    },
  };
}

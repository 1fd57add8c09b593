import type { Session } from "../database.js";
import type { Db } from "../schema.js";
import type { MemoryTable } from "../tables/memory.js";
import { pick } from "../values.js";

async function newestVersion(db: Db, agent: string): Promise<number> {
  const { version } = await db
    .selectFrom("memory")
    .select(({ fn }) => fn.max<number | null>("version").as("version"))
    .where("agent", "=", agent)
    .executeTakeFirstOrThrow();

  return version ?? 0;
}

export function memoryTable(session: Session): MemoryTable {
  return {
    append: (memory) =>
      session.write(async (db) => {
        const version = (await newestVersion(db, memory.agent)) + 1;

        return db
          .insertInto("memory")
          .values({ ...pick(memory, ["agent", "content", "author", "at"]), version })
          .returningAll()
          .executeTakeFirstOrThrow();
      }),

    list(agent, limit) {
      const query = session.db
        .selectFrom("memory")
        .selectAll()
        .where("agent", "=", agent)
        .orderBy("version", "desc");

      return (limit === undefined ? query : query.limit(limit)).execute();
    },

    keepNewest: (agent, count) =>
      session.write(async (db) => {
        // The newest version carries the numbering on.
        if (count < 1) {
          throw new RangeError(`At least one version of a memory is kept, not ${count}.`);
        }

        const lastDropped = (await newestVersion(db, agent)) - count;

        await db
          .deleteFrom("memory")
          .where("agent", "=", agent)
          .where("version", "<=", lastDropped)
          .execute();
      }),
  };
}

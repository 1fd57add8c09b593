import type { Selectable } from "kysely";
import type { Session } from "../database.js";
import type { Schema } from "../schema.js";
import type { MessageRecord, OutboxTable } from "../tables/outbox.js";
import { pick, toJson } from "../values.js";
import { oneOf } from "./one-of.js";

const FIELDS = [
  "runId",
  "channel",
  "state",
  "createdAt",
  "nextAttemptAt",
  "attempts",
  "error",
] as const;

function toRecord(row: Selectable<Schema["outbox"]>): MessageRecord {
  return { ...row, body: JSON.parse(row.body), progress: JSON.parse(row.progress) };
}

export function outboxTable(session: Session): OutboxTable {
  return {
    add: (message) =>
      session.write(async (db) => {
        const json = { body: toJson(message.body), progress: toJson(message.progress) };

        const row = await db
          .insertInto("outbox")
          .values({ ...pick(message, FIELDS), ...json })
          .returningAll()
          .executeTakeFirstOrThrow();

        return toRecord(row);
      }),

    update: (id, { body, progress, ...changes }) =>
      session.write(async (db) => {
        const columns = {
          ...pick(changes, FIELDS),
          ...(body !== undefined && { body: toJson(body) }),
          ...(progress !== undefined && { progress: toJson(progress) }),
        };

        if (Object.keys(columns).length > 0) {
          await db.updateTable("outbox").set(columns).where("id", "=", id).execute();
        }
      }),

    async list({ states, runIds, limit }) {
      const query = session.db
        .selectFrom("outbox")
        .selectAll()
        .where(oneOf("state", states))
        .where(oneOf("runId", runIds))
        .orderBy("id");

      const rows = await (limit === undefined ? query : query.limit(limit)).execute();

      return rows.map(toRecord);
    },

    deleteBefore: (state, at) =>
      session.write(async (db) => {
        await db
          .deleteFrom("outbox")
          .where("state", "=", state)
          .where("createdAt", "<", at)
          .execute();
      }),
  };
}

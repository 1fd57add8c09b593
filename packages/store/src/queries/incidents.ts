import type { Insertable, Selectable } from "kysely";
import type { Session } from "../database.js";
import type { Schema } from "../schema.js";
import type { IncidentRecord, IncidentTable, NewIncident } from "../tables/incidents.js";
import { pick, toJson } from "../values.js";

const FIELDS = ["title", "severity", "startedAt", "endedAt"] as const;

function toRow(incident: NewIncident): Insertable<Schema["incidents"]> {
  return { ...pick(incident, FIELDS), details: toJson(incident.details) };
}

function toRecord(row: Selectable<Schema["incidents"]>): IncidentRecord {
  return { ...row, details: JSON.parse(row.details) };
}

export function incidentTable(session: Session): IncidentTable {
  const all = () => session.db.selectFrom("incidents").selectAll();

  return {
    add: (incident) =>
      session.write(async (db) => {
        const insert = db.insertInto("incidents").values(toRow(incident)).returningAll();

        return toRecord(await insert.executeTakeFirstOrThrow());
      }),

    update: (incident) =>
      session.write(async (db) => {
        await db
          .updateTable("incidents")
          .set(toRow(incident))
          .where("id", "=", incident.id)
          .execute();
      }),

    async get(id) {
      const row = await all().where("id", "=", id).executeTakeFirst();

      return row && toRecord(row);
    },

    async list({ endedSince = Number.MAX_SAFE_INTEGER } = {}) {
      const rows = await all()
        .where((where) => where("endedAt", "is", null).or("endedAt", ">=", endedSince))
        .orderBy("startedAt", "desc")
        .orderBy("id", "desc")
        .execute();

      return rows.map(toRecord);
    },

    deleteEndedBefore: (at) =>
      session.write(async (db) => {
        await db.deleteFrom("incidents").where("endedAt", "<", at).execute();
      }),
  };
}

import { type Selectable, sql } from "kysely";
import type { Session } from "../database.js";
import type { Db, Schema } from "../schema.js";
import type { RunFilter, RunRecord, RunTable } from "../tables/runs.js";
import { pick, toJson } from "../values.js";
import {
  changeRun,
  findTalliedRun,
  TALLIED,
  TALLY_AMOUNTS,
  TALLY_GROUP,
  tallyRun,
} from "./run-totals.js";

const FIELDS = [
  "agent",
  "goal",
  "host",
  "trigger",
  "status",
  "verdict",
  "result",
  "error",
  "startedAt",
  "day",
  "durationMs",
  "revision",
  "funded",
  "reservedNanoUsd",
  "awaitsRating",
] as const;
const FACETS = ["status", "funded", "awaitsRating"] as const;
const NOTHING_SPENT = { costNanoUsd: 0, hasUnknownCost: false, inputTokens: 0, outputTokens: 0 };
const LAST_CHARACTER = "\u{10FFFF}";

function toRecord({ position: _, ...row }: Selectable<Schema["runs"]>): RunRecord {
  return {
    ...row,
    funded: row.funded === 1,
    awaitsRating: row.awaitsRating === 1,
    hasUnknownCost: row.hasUnknownCost === 1,
    details: JSON.parse(row.details),
  };
}

async function listRuns(db: Db, filter: RunFilter): Promise<RunRecord[]> {
  const { status, funded, awaitsRating, before, since, until, anyOf, exceptStatuses, limit } =
    filter;
  const leadsWithRating = awaitsRating === true || (status === undefined && funded === undefined);

  let query = db
    .selectFrom("runs")
    .selectAll()
    .where(({ and }) => and(pick(filter, ["agent", "host"])))
    .orderBy("startedAt", "desc")
    .orderBy("position", "desc");

  // No index holds `awaitsRating` with another facet, and SQLite cannot tell that it is rarely true.
  // Wrapping the less telling columns in a function keeps their indexes out of the plan.
  for (const [name, value] of Object.entries(pick(filter, FACETS))) {
    const isTelling = (name === "awaitsRating") === leadsWithRating;
    const column = sql.ref(name);

    query = query.where(isTelling ? column : sql`coalesce(${column}, null)`, "=", value);
  }

  if (since !== undefined) {
    query = query.where("startedAt", ">=", since);
  }

  if (until !== undefined) {
    query = query.where("startedAt", "<", until);
  }

  if (anyOf) {
    query = query.where(({ eb }) =>
      eb("status", "in", anyOf.statuses).or("verdict", "in", anyOf.verdicts),
    );
  }

  if (exceptStatuses?.length) {
    query = query.where("status", "not in", exceptStatuses);
  }

  if (before !== undefined) {
    const last = await db
      .selectFrom("runs")
      .select(["startedAt", "position"])
      .where("id", "=", before)
      .executeTakeFirst();

    if (!last) {
      return [];
    }

    query = query.where(({ eb, refTuple, tuple }) =>
      eb(refTuple("startedAt", "position"), "<", tuple(last.startedAt, last.position)),
    );
  }

  const rows = await (limit === undefined ? query : query.limit(limit)).execute();

  return rows.map(toRecord);
}

export function runTable(session: Session): RunTable {
  return {
    insert: (run) =>
      session.write(async (db) => {
        const inserted = await db
          .insertInto("runs")
          .values({
            id: run.id,
            ...pick(run, FIELDS),
            ...NOTHING_SPENT,
            details: toJson(run.details),
          })
          .onConflict((conflict) => conflict.column("id").doNothing())
          .returning(TALLIED)
          .executeTakeFirst();

        if (inserted) {
          await tallyRun(db, inserted, 1);
        }

        return inserted !== undefined;
      }),

    update: (id, changes) =>
      session.write(async (db) => {
        const before = await findTalliedRun(db, id);
        const details = changes.details === undefined ? {} : { details: toJson(changes.details) };
        const columns = { ...pick(changes, FIELDS), ...details };

        if (before && Object.keys(columns).length > 0) {
          await changeRun(db, id, before, columns);
        }
      }),

    async get(id) {
      const row = await session.db
        .selectFrom("runs")
        .selectAll()
        .where("id", "=", id)
        .executeTakeFirst();

      return row && toRecord(row);
    },

    async idsStartingWith(prefix, limit) {
      const rows = await session.db
        .selectFrom("runs")
        .select("id")
        .where("id", ">=", prefix)
        .where("id", "<", prefix + LAST_CHARACTER)
        .orderBy("id")
        .limit(limit)
        .execute();

      return rows.map(({ id }) => id);
    },

    list: (filter = {}) => listRuns(session.db, filter),

    clearResultsBefore: (at, { exceptTrigger }) =>
      session.write(async (db) => {
        await db
          .updateTable("runs")
          .set({ result: "", awaitsRating: false })
          .where("startedAt", "<", at)
          .where("trigger", "!=", exceptTrigger)
          .where("result", "!=", "")
          .execute();
      }),

    async tally({ sinceDay = "", funded } = {}) {
      const rows = await session.db
        .selectFrom("runTallies")
        .select([...TALLY_GROUP, ...TALLY_AMOUNTS, "runs", "unknownCosts"])
        .where("day", ">=", sinceDay)
        .$if(funded !== undefined, (query) => query.where("funded", "=", Number(funded)))
        .orderBy("day")
        .orderBy("key")
        .execute();

      return rows.map(({ unknownCosts, ...row }) => ({
        ...row,
        funded: row.funded === 1,
        hasUnknownCost: unknownCosts > 0,
      }));
    },
  };
}

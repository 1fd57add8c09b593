import { sql } from "kysely";
import type { Session } from "../database.js";
import type { Db } from "../schema.js";
import type {
  SeriesChunk,
  SeriesKey,
  SeriesPoint,
  SeriesRecord,
  SeriesTable,
} from "../tables/series.js";
import { pick, toJson } from "../values.js";
import { inBatches } from "./batches.js";
import {
  DAY_MS,
  FINE_SPAN_MS,
  fineChunks,
  hourlyChunks,
  pointsOf,
  SERIES_KEY,
  startOf,
} from "./series-chunks.js";

function fineSince(now: number): number {
  return startOf(now - 2 * DAY_MS, DAY_MS);
}

/** Points that come already old, as from a log's history, are rolled up at once. */
function newChunks(
  series: SeriesKey & { at: number; points: readonly SeriesPoint[] },
): SeriesChunk[] {
  const since = fineSince(series.at);

  return [
    ...hourlyChunks(
      series,
      series.points.filter(({ at }) => at < since),
    ),
    ...fineChunks(
      series,
      series.points.filter(({ at }) => at >= since),
    ),
  ];
}

async function appendChunks(db: Db, chunks: readonly SeriesChunk[]): Promise<void> {
  const points = sql<string>`${sql.ref("seriesChunks.points")} || excluded.points`;

  for (const batch of inBatches(chunks)) {
    await db
      .insertInto("seriesChunks")
      .values(batch)
      .onConflict((conflict) =>
        conflict.columns([...SERIES_KEY, "spanMs", "startAt"]).doUpdateSet({ points }),
      )
      .execute();
  }
}

async function putWeeks(db: Db, series: readonly SeriesRecord[]): Promise<void> {
  const rows = series.flatMap(({ week, ...one }) =>
    week === null ? [] : { ...pick(one, SERIES_KEY), week },
  );

  for (const batch of inBatches(rows)) {
    await db
      .insertInto("seriesWeeks")
      .values(batch)
      .onConflict((conflict) =>
        conflict.columns(SERIES_KEY).doUpdateSet(({ ref }) => ({ week: ref("excluded.week") })),
      )
      .execute();
  }
}

/** Holds for the row of `seriesWeeks` that belongs to the row of `series`. */
const IS_OWN_WEEK = sql<boolean>`(series.agent, series.host, series.name) =
  (series_weeks.agent, series_weeks.host, series_weeks.name)`;

async function rollUp(db: Db, now: number): Promise<void> {
  const old = await db
    .deleteFrom("seriesChunks")
    .where("spanMs", "=", FINE_SPAN_MS)
    .where("startAt", "<", fineSince(now))
    .returningAll()
    .execute();

  const days = new Map<string, SeriesChunk>();

  for (const chunk of old.flatMap((fine) => hourlyChunks(fine, pointsOf(fine)))) {
    const id = toJson([chunk.agent, chunk.host, chunk.name, chunk.startAt]);

    days.set(id, { ...chunk, points: (days.get(id)?.points ?? "") + chunk.points });
  }

  await appendChunks(db, [...days.values()]);
}

export function seriesTable(session: Session): SeriesTable {
  return {
    put: (series) =>
      session.write(async (db) => {
        const rows = series.map((one) => ({
          ...pick(one, [...SERIES_KEY, "at"]),
          details: toJson(one.details),
          baseline: toJson(one.baseline),
        }));

        for (const batch of inBatches(rows)) {
          await db
            .insertInto("series")
            .values(batch)
            .onConflict((conflict) =>
              conflict.columns(SERIES_KEY).doUpdateSet(({ ref }) => ({
                at: ref("excluded.at"),
                details: ref("excluded.details"),
                baseline: ref("excluded.baseline"),
              })),
            )
            .execute();
        }

        await putWeeks(db, series);
        await appendChunks(db, series.flatMap(newChunks));
      }),

    async list(filter = {}) {
      const rows = await session.db
        .selectFrom("series")
        .selectAll()
        .select(({ selectFrom }) =>
          selectFrom("seriesWeeks").select("week").where(IS_OWN_WEEK).as("week"),
        )
        .where(({ and }) => and(pick(filter, SERIES_KEY)))
        .orderBy("name")
        .orderBy("agent")
        .orderBy("host")
        .execute();

      return rows.map((row) => ({
        ...row,
        details: JSON.parse(row.details),
        baseline: JSON.parse(row.baseline),
      }));
    },

    async points(key, since, until) {
      const chunks = await session.db
        .selectFrom("seriesChunks")
        .selectAll()
        .where(({ and }) => and(pick(key, SERIES_KEY)))
        .where("startAt", ">", since - DAY_MS)
        .where("startAt", "<=", until)
        .execute();

      return chunks
        .flatMap(pointsOf)
        .filter(({ at }) => at >= startOf(since, 1000) && at <= until)
        .sort((left, right) => left.at - right.at);
    },

    rollUp: (now) => session.write((db) => rollUp(db, now)),

    deleteBefore: (at) =>
      session.write(async (db) => {
        await db.deleteFrom("seriesChunks").where("startAt", "<", startOf(at, DAY_MS)).execute();
        await db
          .deleteFrom("seriesWeeks")
          .where(({ exists, selectFrom }) =>
            exists(selectFrom("series").select("at").where(IS_OWN_WEEK).where("at", "<", at)),
          )
          .execute();
        await db.deleteFrom("series").where("at", "<", at).execute();
      }),
  };
}

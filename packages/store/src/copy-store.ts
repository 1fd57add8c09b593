import { existsSync } from "node:fs";
import { type Kysely, sql } from "kysely";
import type { Database } from "./database.js";
import { openDatabase } from "./open-store.js";
import { type Db, POSTGRES_SCHEMA, type Schema } from "./schema.js";
import type { Tables } from "./store.js";
import { StoreError } from "./store-error.js";

export interface CopyOptions {
  /** Gives one host's runs, plans, findings, series and state to another name. */
  renameHost?: { from: string; to: string };
}

/** How many rows of each table were copied. */
export type CopyCounts = Record<keyof Tables, number>;

type TableName = Exclude<keyof Schema, "watchMigrations">;
type Row = Record<string, unknown>;

const ROWS_PER_BATCH = 200;

const PRIMARY_KEYS: Record<TableName, string[]> = {
  runs: ["position"],
  runTallies: ["key"],
  spend: ["runId", "call"],
  spendTotals: ["key"],
  ratings: ["position"],
  events: ["runId", "sequence"],
  plans: ["runId"],
  findings: ["agent", "host", "key"],
  findingHistory: ["position"],
  incidents: ["id"],
  timeline: ["position"],
  series: ["agent", "host", "name"],
  seriesWeeks: ["agent", "host", "name"],
  seriesChunks: ["agent", "host", "name", "spanMs", "startAt"],
  memory: ["agent", "version"],
  outbox: ["id"],
  state: ["kind", "host", "name"],
};

const TABLE_NAMES = Object.keys(PRIMARY_KEYS) as TableName[];

/** By the names that the tables have in SQL. */
const SERIALS = {
  runs: "position",
  ratings: "position",
  finding_history: "position",
  incidents: "id",
  timeline: "position",
  outbox: "id",
};

/** Rows pass through as they are stored, whatever their table. */
function untyped(db: Db): Kysely<Record<string, Row>> {
  return db as unknown as Kysely<Record<string, Row>>;
}

async function* batchesOf(db: Db, table: TableName): AsyncGenerator<Row[]> {
  const key = PRIMARY_KEYS[table];
  const columns = sql.join(key.map((column) => sql.ref(column)));
  const query = untyped(db).selectFrom(table).selectAll().orderBy(columns).limit(ROWS_PER_BATCH);
  let rows = await query.execute();

  while (rows.length > 0) {
    yield rows;

    const lastKey = sql.join(key.map((column) => rows.at(-1)?.[column]));
    rows = await query.where(sql<boolean>`(${columns}) > (${lastKey})`).execute();
  }
}

async function requireEmpty(db: Db, label: string): Promise<void> {
  for (const table of TABLE_NAMES) {
    if (await db.selectFrom(table).selectAll().limit(1).executeTakeFirst()) {
      throw new StoreError(
        "unusable",
        `The store ${label} already holds history (${table}). Copy into an empty one.`,
      );
    }
  }
}

async function copyTable(
  from: Db,
  to: Db,
  table: TableName,
  { renameHost }: CopyOptions,
): Promise<number> {
  const rename = (row: Row): Row =>
    renameHost && row.host === renameHost.from ? { ...row, host: renameHost.to } : row;

  let count = 0;

  for await (const rows of batchesOf(from, table)) {
    const { numInsertedOrUpdatedRows } = await untyped(to)
      .insertInto(table)
      .values(rows.map(rename))
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();

    if (Number(numInsertedOrUpdatedRows) < rows.length) {
      throw new StoreError(
        "unusable",
        `Renaming host ${renameHost?.from} would overwrite ${table} of host ${renameHost?.to}. ` +
          "Choose another name. Nothing was copied.",
      );
    }

    count += rows.length;
  }

  return count;
}

/** Postgres, unlike SQLite, does not count on from numbers that were given to it. */
async function advanceSerials(db: Db): Promise<void> {
  for (const [table, column] of Object.entries(SERIALS)) {
    await sql`
      select setval(pg_get_serial_sequence(${`${POSTGRES_SCHEMA}.${table}`}, ${column}), max(${sql.ref(column)}))
      from ${sql.id(POSTGRES_SCHEMA, table)}`.execute(db);
  }
}

/** The source is locked too, so the copy shows one moment. */
async function copyDatabase(
  source: Database,
  target: Database,
  options: CopyOptions,
): Promise<CopyCounts> {
  const { kind, label } = target.backend;

  // Checked before locking as well, or a store that is copied onto itself would wait for itself.
  await requireEmpty(target.db, label);

  return source.write((from) =>
    target.write(async (to) => {
      const counts = {} as Record<TableName, number>;

      await requireEmpty(to, label);

      for (const table of TABLE_NAMES) {
        counts[table] = await copyTable(from, to, table, options);
      }

      if (kind === "postgres") {
        await advanceSerials(to);
      }

      const {
        runTallies: _tallies,
        spendTotals: _totals,
        seriesWeeks: _weeks,
        seriesChunks: _chunks,
        ...tables
      } = counts;

      return tables;
    }),
  );
}

/** Copies all of one store into an empty one, or nothing. The source keeps its history. */
export async function copyStore(
  from: string,
  to: string,
  options: CopyOptions = {},
): Promise<CopyCounts> {
  if (options.renameHost?.from === "" || options.renameHost?.to === "") {
    throw new RangeError("A host's name cannot be empty: that marks what all hosts share.");
  }

  if (from === to) {
    throw new StoreError("unusable", "A store cannot be copied onto itself.");
  }

  if (!from.includes("://") && !existsSync(from)) {
    throw new StoreError("unusable", `There is no store at ${from}.`);
  }

  const source = await openDatabase(from);
  let target: Database | undefined;

  try {
    target = await openDatabase(to);

    return await copyDatabase(source, target, options);
  } finally {
    await Promise.all([source.close(), target?.close()]);
  }
}

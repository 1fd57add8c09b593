import { sql } from "kysely";
import type { Backend } from "../backends/backend.js";
import type { Database } from "../database.js";
import { type Db, POSTGRES_SCHEMA } from "../schema.js";
import { StoreError } from "../store-error.js";
import { firstTables } from "./001-tables.js";
import { incidentTables } from "./002-incidents.js";
import { seriesTables } from "./002-series.js";
import { COLUMN_TYPES, type Migration } from "./migration.js";

/** The steps to each format. A store's format is the number of these that it has had. */
const MIGRATIONS: readonly Migration[][] = [[firstTables], [incidentTables, seriesTables]];
const LEDGER = "watchMigrations";

const TABLE_NAMES = {
  sqlite: sql<{ name: string }>`select name from sqlite_schema where type = 'table'`,
  postgres: sql<{ name: string }>`
    select tablename as name from pg_tables where schemaname = ${POSTGRES_SCHEMA}`,
};

async function readFormat(db: Db, { kind, label }: Backend): Promise<number> {
  const { rows: tables } = await TABLE_NAMES[kind].execute(db);

  if (tables.length === 0) {
    return 0;
  }

  if (!tables.some(({ name }) => name === "watch_migrations")) {
    throw new StoreError("unusable", `The store ${label} holds another program's tables.`);
  }

  const { format } = await db
    .selectFrom(LEDGER)
    .select(({ fn }) => fn.max("version").as("format"))
    .executeTakeFirstOrThrow();

  if (format > MIGRATIONS.length) {
    throw new StoreError(
      "newer_format",
      `The store ${label} was written by a newer version of Watch (format ${format}; ` +
        `this one reads up to ${MIGRATIONS.length}). Upgrade Watch. Nothing was changed.`,
    );
  }

  return format;
}

async function createLedger(db: Db, { kind }: Backend): Promise<void> {
  if (kind === "postgres") {
    const schemas = await sql`select from pg_namespace where nspname = ${POSTGRES_SCHEMA}`.execute(
      db,
    );

    // "If not exists" would ask for a privilege that the owner of a prepared schema may lack.
    if (schemas.rows.length === 0) {
      await db.schema.createSchema(POSTGRES_SCHEMA).execute();
    }
  }

  await db.schema
    .createTable(LEDGER)
    .addColumn("version", "integer", (column) => column.primaryKey())
    .execute();
}

/** Brings a store up to date in one transaction. One that is current is only read. */
export async function migrate(database: Database): Promise<void> {
  const { backend } = database;

  if ((await readFormat(database.db, backend)) === MIGRATIONS.length) {
    return;
  }

  await database.write(async (db) => {
    // Another process may have had the lock first.
    let version = await readFormat(db, backend);

    if (version === 0) {
      await createLedger(db, backend);
    }

    for (const steps of MIGRATIONS.slice(version)) {
      version += 1;

      for (const step of steps) {
        await step(db, COLUMN_TYPES[backend.kind]);
      }

      await db.insertInto(LEDGER).values({ version }).execute();
    }
  });
}

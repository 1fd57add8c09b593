import { Pool } from "@watch/postgres";
import { PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler } from "kysely";
import pg from "pg";
import { StoreError } from "../store-error.js";
import { type Backend, type Execute, PATIENCE_MS } from "./backend.js";

const CONNECT_TIMEOUT_MS = 5_000;
const MAX_CONNECTIONS = 4;

/** "watch" in ASCII. */
const WRITE_LOCK_ID = 0x77_61_74_63_68;

/** The server drops a holder that has gone silent, before those who wait for it give up. */
const BEGIN = `
  begin isolation level read committed;
  set local lock_timeout = ${PATIENCE_MS - 1_000};
  set local idle_in_transaction_session_timeout = ${PATIENCE_MS - 3_000};
  select pg_advisory_xact_lock(${WRITE_LOCK_ID})`;

/** SQLSTATE: a lost connection, an ended transaction, a standby, resources, locks, a shutdown. */
const PASSING = /^(08|25|40|53|55|57|58)/;
/** SQLSTATE: a refused login, no such database, a missing privilege, damaged data. */
const LASTING = /^(28|3D|42501|XX)/;

function labelOf(location: string): string {
  if (!URL.canParse(location)) {
    throw new StoreError(
      "unusable",
      "The store's postgres:// URL is not valid. Percent-encode any of / ? # in its password.",
    );
  }

  const { host, pathname, search, hash } = new URL(location);

  // An unencoded password spills into the parts that follow it.
  return `${pathname}${search}${hash}`.includes("@")
    ? "on Postgres"
    : `postgres://${host}${pathname}`;
}

function explain(error: unknown, label: string): unknown {
  const { message, code = "" } = error as NodeJS.ErrnoException;

  if (!(error instanceof pg.DatabaseError) || PASSING.test(code)) {
    return new StoreError("unavailable", `The store ${label} is unavailable: ${message || code}.`);
  }

  if (LASTING.test(code)) {
    return new StoreError("unusable", `The store ${label} cannot be used: ${message}.`);
  }

  return error;
}

/** Times, money and counts all fit in a double. Other users of pg keep their own parsers. */
function numericTypes(): pg.CustomTypesConfig {
  const types = new pg.TypeOverrides();

  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);

  return types;
}

/** A lost connection also fails its next query, which is where it is reported. */
function ignore(): void {}

export function openPostgres(location: string): Backend {
  const label = labelOf(location);

  const pool = new Pool(location, {
    application_name: "watch",
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: PATIENCE_MS,
    keepAlive: true,
    allowExitOnIdle: true,
    types: numericTypes(),
  });

  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));

  async function explained<Result>(request: () => Promise<Result>): Promise<Result> {
    try {
      return await request();
    } catch (error) {
      throw explain(error, label);
    }
  }

  function executeOn(client: pg.Pool | pg.PoolClient): Execute {
    return async (sql, parameters) => {
      const { rows, rowCount } = await explained(() => client.query(sql, parameters));

      return { rows, changes: rowCount ?? 0 };
    };
  }

  return {
    kind: "postgres",
    label,
    dialect: {
      createAdapter: () => new PostgresAdapter(),
      createIntrospector: (db) => new PostgresIntrospector(db),
      createQueryCompiler: () => new PostgresQueryCompiler(),
    },

    read: executeOn(pool),

    async transact(work) {
      const client = await explained(() => pool.connect());
      const execute = executeOn(client);

      try {
        await execute(BEGIN, []);
        const result = await work(execute);
        await execute("commit", []);
        client.release();

        return result;
      } catch (error) {
        // Dropping the connection rolls back, without waiting for a server that may be gone.
        client.release(true);

        throw error;
      }
    },

    close: () => pool.end(),
  };
}

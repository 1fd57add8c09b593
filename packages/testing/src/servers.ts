import { randomBytes } from "node:crypto";
import { describe, onTestFinished } from "vitest";

const VARIABLES = { postgres: "WATCH_TEST_POSTGRES_URL", mysql: "WATCH_TEST_MYSQL_URL" } as const;

export type Engine = keyof typeof VARIABLES;

/** An administrator's URL on a server that tests may fill. Undefined when there is none. */
export const postgresUrl = process.env[VARIABLES.postgres] || undefined;
export const mysqlUrl = process.env[VARIABLES.mysql] || undefined;

export interface ScratchDatabase {
  name: string;
  /** The administrator's URL for this database. */
  url: string;
  /** Runs one or more statements as the administrator. Gives the rows of a single one. */
  query(sql: string): Promise<unknown[]>;
}

/** `describe`, or a skipped suite and a line that says which server it wants. */
export function describeWithServer(engine: Engine, name: string, suite: () => void): void {
  const isMissing = !process.env[VARIABLES[engine]];

  if (isMissing) {
    // Reporters count skipped suites without naming them.
    process.stderr.write(`Skipped "${name}": no ${engine} server. Set ${VARIABLES[engine]}.\n`);
  }

  describe.skipIf(isMissing)(name, suite);
}

interface Connection {
  query: ScratchDatabase["query"];
  end(): Promise<void>;
}

async function connect(engine: Engine, url: string): Promise<Connection> {
  if (engine === "mysql") {
    const { createConnection } = await import("mysql2/promise");
    const connection = await createConnection({ uri: url, multipleStatements: true });

    return {
      query: async (sql) => (await connection.query(sql))[0] as unknown[],
      end: () => connection.end(),
    };
  }

  const { default: pg } = await import("pg");
  const client = new pg.Client(url);

  await client.connect();

  return { query: async (sql) => (await client.query(sql)).rows, end: () => client.end() };
}

async function queryOnce(engine: Engine, url: string, sql: string): Promise<unknown[]> {
  const { query, end } = await connect(engine, url);

  return query(sql).finally(end);
}

/** A connection that stays open until the current test ends. Gives its `query`. */
export async function openSession(engine: Engine, url: string): Promise<Connection["query"]> {
  const { query, end } = await connect(engine, url);

  onTestFinished(end);

  return query;
}

/** An empty database of the current test's own, dropped when the test ends. */
export async function scratchDatabase(engine: Engine): Promise<ScratchDatabase> {
  const serverUrl = process.env[VARIABLES[engine]];

  if (!serverUrl) {
    throw new Error(`${VARIABLES[engine]} is not set. Put this test in describeWithServer().`);
  }

  const query = (url: string, sql: string): Promise<unknown[]> => queryOnce(engine, url, sql);
  const name = `watch_test_${randomBytes(6).toString("hex")}`;
  const url = new URL(`/${name}${new URL(serverUrl).search}`, serverUrl).href;

  await query(serverUrl, `CREATE DATABASE ${name}`);

  onTestFinished(async () => {
    await query(serverUrl, `DROP DATABASE ${name}${engine === "postgres" ? " WITH (FORCE)" : ""}`);
  });

  return { name, url, query: (sql) => query(url, sql) };
}

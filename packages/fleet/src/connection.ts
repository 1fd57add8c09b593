import { Pool } from "@watch/postgres";
import { Logger, type SharedOptions } from "graphile-worker";
import type pg from "pg";

/** Apart from `graphile_worker`, which the watched application may use for its own jobs. */
const SCHEMA = "watch_queue";

/** One listens for new jobs. */
const MAX_CONNECTIONS = 3;
const CONNECT_TIMEOUT_MS = 5_000;
const QUERY_TIMEOUT_MS = 15_000;

/** A lost connection also fails its next query, and the runtime announces the outage. */
export function ignore(): void {}

export function openPool(url: string): pg.Pool {
  const pool = new Pool(url, {
    application_name: "watch queue",
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
    keepAlive: true,
    allowExitOnIdle: true,
  });

  return pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
}

export function graphileOptions(pgPool: pg.Pool): SharedOptions {
  return { pgPool, schema: SCHEMA, logger: new Logger(() => ignore) };
}

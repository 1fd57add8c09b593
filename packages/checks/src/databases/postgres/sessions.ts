import { counted, describeDuration, shorten } from "../../text.js";
import type { Connections } from "../connections.js";
import { HOUR_MS, MINUTE_MS, type Part, type Suspicion } from "../server.js";

const LONG_WAIT_MS = MINUTE_MS;
const IDLE_TRANSACTION_MS = 5 * MINUTE_MS;
const LONG_TRANSACTION_MS = HOUR_MS;

/** Waiting on these holds up no table: a second leader, an index that is built concurrently. */
const HARMLESS_LOCKS = ["advisory", "virtualxid"];

/** The limit that is nearest: the server's, this database's or a role's. */
export const CONNECTIONS = `
  WITH clients AS (
    SELECT * FROM pg_stat_activity
    WHERE usename IS NOT NULL AND datname IS NOT NULL
      AND coalesce(backend_type, 'client backend') = 'client backend'
  ), limits AS (
    SELECT NULL AS scope, count(*) AS used, current_setting('max_connections')::int
      - current_setting('superuser_reserved_connections')::int AS "limit" FROM clients
    UNION ALL
    SELECT 'this database', count(*), datconnlimit FROM clients JOIN pg_database USING (datname)
    WHERE datname = current_database() AND datconnlimit > 0 GROUP BY datconnlimit
    UNION ALL
    SELECT 'the role ' || rolname, count(*), rolconnlimit FROM clients JOIN pg_roles ON rolname = usename
    WHERE rolconnlimit > 2 AND application_name <> 'watchd' GROUP BY rolname, rolconnlimit
  ), holders AS (
    SELECT usename || ' (' || concat_ws(', ', nullif(application_name, ''), host(client_addr), state) || ')' AS who,
      count(*) AS count
    FROM clients GROUP BY 1 ORDER BY 2 DESC LIMIT 3
  )
  SELECT *, (SELECT json_agg(holders) FROM holders) AS holders,
    pg_has_role('pg_read_all_stats', 'USAGE') OR NOT EXISTS (
      SELECT FROM clients WHERE datname = current_database() AND state IS NULL AND usename <> current_user
      UNION ALL SELECT FROM pg_stat_replication) AS sees_all,
    greatest(age(datfrozenxid), mxid_age(datminmxid)) AS xid_age, datname AS oldest_database
  FROM limits, (SELECT datname, datfrozenxid, datminmxid FROM pg_database
    ORDER BY greatest(age(datfrozenxid), mxid_age(datminmxid)) DESC LIMIT 1) AS oldest
  ORDER BY used::float / "limit" DESC LIMIT 1`;

export interface Overview extends Connections {
  /** An application's own account does, while no other role or replica is connected. */
  sees_all: boolean;
  xid_age: number;
  oldest_database: string;
}

/** Those who wait longest, those who block them, and the oldest transactions. `waitstart` came with version 14. */
export const SESSIONS = `
  WITH waits AS (
    SELECT pid, locktype, relation::regclass::text AS relation, count(*) OVER () AS waiters,
      coalesce((to_jsonb(pg_locks) ->> 'waitstart')::timestamptz, query_start) AS since
    FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE NOT granted AND datname = current_database()
    ORDER BY locktype IN ('advisory', 'virtualxid'), since LIMIT 10
  ), blocked AS (SELECT *, pg_blocking_pids(pid) AS blockers FROM waits)
  SELECT pid, usename AS "user", application_name AS application, state, left(query, 1000) AS statement,
    locktype, relation, waiters, blockers,
    round(extract(epoch FROM now() - since) * 1000) AS wait_ms,
    round(extract(epoch FROM now() - xact_start) * 1000) AS open_ms,
    round(extract(epoch FROM now() - state_change) * 1000) AS state_ms
  FROM pg_stat_activity LEFT JOIN blocked USING (pid)
  WHERE blockers IS NOT NULL OR pid IN (SELECT unnest(blockers) FROM blocked) OR pid IN (
    SELECT pid FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()
      AND xact_start IS NOT NULL AND application_name <> 'pg_dump'
    ORDER BY xact_start LIMIT 10)
  ORDER BY xact_start`;

export interface Session {
  pid: number;
  user: string | null;
  application: string;
  /** Null, like the times, for another role's session when the account may not see it. */
  state: string | null;
  statement: string | null;
  open_ms: number | null;
  state_ms: number | null;
  /** The rest are null unless it waits for a lock. */
  wait_ms: number | null;
  locktype: string | null;
  relation: string | null;
  waiters: number | null;
  blockers: number[] | null;
}

function describe({ pid, user, application, state, statement, open_ms }: Session): string {
  const who = `process ${pid} (${[user, application, state].filter(Boolean).join(", ")})`;

  return state
    ? `${who}, open for ${describeDuration(open_ms ?? 0)}. Its last statement: ${shorten(statement ?? "", 300)}`
    : `${who}, whose statement this account may not see`;
}

/** Follows the line of waiters to the one that waits for nobody. */
function findBlocker(waiter: Session, sessions: readonly Session[]): Session | undefined {
  const line = new Set([waiter]);

  for (const { blockers } of line) {
    for (const session of sessions.filter(({ pid }) => blockers?.includes(pid))) {
      line.add(session);
    }
  }

  return [...line].find(({ blockers }) => !blockers);
}

function sightLock(
  target: string,
  waiter: Session,
  blocker: Session | undefined,
  now: number,
): Suspicion {
  const { wait_ms, relation, waiters, locktype, statement, state } = waiter;
  const isHarmless = HARMLESS_LOCKS.includes(locktype ?? "");

  return {
    key: `postgres:lock:${target}`,
    severity: isHarmless ? "minor" : "major",
    title: `PostgreSQL ${target}: a statement has waited ${describeDuration(wait_ms ?? 0)} for a lock${relation ? ` on ${relation}` : ""}`,
    detail: [
      blocker
        ? `It is blocked by ${describe(blocker)}`
        : "No session holds it. Look for a forgotten transaction in pg_prepared_xacts.",
      `${counted(waiters ?? 1, "session waits", "sessions wait")}${state ? `, the longest with: ${shorten(statement ?? "", 200)}` : "."}`,
      ...(blocker
        ? [`If its work may be rolled back: SELECT pg_terminate_backend(${blocker.pid});`]
        : []),
    ].join("\n"),
    facts: {
      cause: isHarmless ? "separate" : "resource_exhausted",
      firstAt: now - (wait_ms ?? 0),
      series: `postgres:${target}:lock_wait`,
    },
  };
}

function isIdle({ state, state_ms }: Session): boolean {
  return Boolean(state?.startsWith("idle")) && (state_ms ?? 0) >= IDLE_TRANSACTION_MS;
}

function sightTransaction(target: string, session: Session, isBlocking: boolean): Suspicion {
  const what = isIdle(session)
    ? `idle for ${describeDuration(session.state_ms ?? 0)}`
    : `open for ${describeDuration(session.open_ms ?? 0)}`;

  return {
    key: `postgres:transaction:${target}`,
    severity: "minor",
    title: `PostgreSQL ${target}: a transaction has been ${what}`,
    detail: `It is ${describe(session)}\nIt keeps its locks and holds vacuum back. If it was forgotten: SELECT pg_terminate_backend(${session.pid});`,
    facts: {
      cause: isBlocking ? "slowness" : "separate",
      series: `postgres:${target}:oldest_transaction`,
    },
  };
}

export function judgeSessions(target: string, sessions: readonly Session[], now: number): Part {
  const longest = (field: "wait_ms" | "open_ms"): number =>
    Math.max(0, ...sessions.map((session) => session[field] ?? 0));

  const waiting = sessions
    .filter(({ wait_ms }) => (wait_ms ?? 0) >= LONG_WAIT_MS)
    .sort((left, right) => (right.wait_ms ?? 0) - (left.wait_ms ?? 0));
  const waiter =
    waiting.find(({ locktype }) => !HARMLESS_LOCKS.includes(locktype ?? "")) ?? waiting[0];
  const blocker = waiter && findBlocker(waiter, sessions);

  const old = sessions.find(
    (one) =>
      !one.blockers &&
      one.application !== "pg_dump" &&
      (isIdle(one) || (one.open_ms ?? 0) >= LONG_TRANSACTION_MS),
  );

  return {
    suspicions: [
      ...(waiter ? [sightLock(target, waiter, blocker, now)] : []),
      ...(old ? [sightTransaction(target, old, old === blocker)] : []),
    ],
    samples: [
      { name: `postgres:${target}:lock_wait`, value: longest("wait_ms"), unit: "ms" },
      { name: `postgres:${target}:oldest_transaction`, value: longest("open_ms"), unit: "ms" },
    ],
  };
}

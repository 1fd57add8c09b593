import type { Sources } from "../check.js";
import { counted, describeDuration, shorten } from "../text.js";
import { type Part, query, type Suspicion } from "./server.js";

/** InnoDB gives up after 50 s by default, so a wait of a minute would never be seen. */
const LONG_WAIT_SECONDS = 30;

/** Those who wait, then open transactions and running statements, the oldest first. */
const SESSIONS = `
  SELECT id AS id, user AS user, host AS host, time AS seconds, LEFT(info, 1000) AS statement,
    COALESCE(trx_state = 'LOCK WAIT' OR state LIKE 'Waiting for%lock', 0) AS is_waiting
  FROM information_schema.processlist
  LEFT JOIN information_schema.innodb_trx ON trx_mysql_thread_id = id
  WHERE id <> CONNECTION_ID() AND (trx_id IS NOT NULL OR command IN ('Query', 'Execute'))
  ORDER BY trx_started IS NULL, trx_started, time DESC LIMIT 200`;

/** For MariaDB and MySQL 5.7, then for MySQL 8. They know row locks only. */
const BLOCKERS = [
  "information_schema.innodb_lock_waits ON blocking_trx_id = trx_id",
  "performance_schema.data_lock_waits ON blocking_engine_transaction_id = trx_id",
].map(
  (waits) => `SELECT trx_mysql_thread_id AS id FROM information_schema.innodb_trx JOIN ${waits}
    WHERE trx_state <> 'LOCK WAIT' ORDER BY trx_started LIMIT 1`,
);

interface Session {
  id: number;
  user: string;
  host: string;
  seconds: number;
  statement: string | null;
  is_waiting: number;
}

async function describeBlocker(
  sources: Sources,
  target: string,
  sessions: readonly Session[],
): Promise<string> {
  let certain: number | undefined;

  for (const text of BLOCKERS) {
    certain ??= (await query<{ id: number }>(sources, target, text).catch(() => []))[0]?.id;
  }

  const blocker = sessions.find(({ id, is_waiting }) => (certain ? id === certain : !is_waiting));

  if (!blocker) {
    return "No transaction holds it. Look in SHOW FULL PROCESSLIST for a backup, or a session that ran LOCK TABLES.";
  }

  const { id, user, host, seconds, statement } = blocker;
  const doing = statement
    ? `which runs: ${shorten(statement, 300)}`
    : `which has left a transaction idle for ${describeDuration(seconds * 1000)}.`;

  return `It is ${certain ? "" : "probably "}blocked by connection ${id} (${user} from ${host}), ${doing}\nIf its work may be rolled back: KILL ${id};`;
}

export async function readLocks(sources: Sources, target: string): Promise<Part> {
  // Without PROCESS this is refused. The join below would only come out empty on MySQL 8.
  await query(sources, target, "SELECT COUNT(*) FROM information_schema.innodb_trx");

  const sessions = await query<Session>(sources, target, SESSIONS);
  const waiting = sessions
    .filter((one) => one.is_waiting)
    .sort((left, right) => right.seconds - left.seconds);
  const { seconds = 0, statement } = waiting[0] ?? {};
  const series = `mysql:${target}:lock_wait`;
  const samples: Part["samples"] = [{ name: series, value: seconds * 1000, unit: "ms" }];

  if (seconds < LONG_WAIT_SECONDS) {
    return { samples };
  }

  const suspicion: Suspicion = {
    key: `mysql:lock:${target}`,
    severity: "major",
    title: `MySQL ${target}: a statement has waited ${describeDuration(seconds * 1000)} for a lock`,
    detail: `${counted(waiting.length, "session waits", "sessions wait")}, the longest with: ${shorten(statement ?? "", 200)}\n${await describeBlocker(sources, target, sessions)}`,
    facts: { cause: "resource_exhausted", firstAt: sources.now - seconds * 1000, series },
  };

  return { samples, suspicions: [suspicion] };
}

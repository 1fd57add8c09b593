import { describeDuration } from "../../text.js";
import { HOUR_MS, MINUTE_MS, type Part, type Suspicion } from "../server.js";

const LAG_MS = MINUTE_MS;
const LARGE_SLOT_BYTES = 1024 ** 3;

/** A standby that has replayed all it received is not behind, however old that is. */
export const REPLICATION = `
  SELECT pg_is_in_recovery() AND NOT EXISTS (SELECT FROM pg_stat_wal_receiver)
      AND current_setting('restore_command', true) IS NOT DISTINCT FROM '' AS is_cut_off,
    (SELECT json_agg(replica) FROM (
      SELECT concat_ws(' at ', application_name, host(client_addr)) AS name,
        coalesce(extract(epoch FROM replay_lag), 0) * 1000 AS lag_ms
      FROM pg_stat_replication WHERE application_name NOT IN ('pg_basebackup', 'pg_receivewal')
      UNION ALL
      SELECT NULL, CASE WHEN pg_last_wal_receive_lsn() > pg_last_wal_replay_lsn()
        THEN extract(epoch FROM now() - pg_last_xact_replay_timestamp()
          - current_setting('recovery_min_apply_delay', true)::interval) * 1000 ELSE 0 END
      WHERE pg_is_in_recovery()
      ORDER BY 2 DESC NULLS LAST LIMIT 1) AS replica) AS replicas,
    (SELECT json_agg(slot) FROM (
      SELECT slot_name AS name, slot_type AS type,
        to_jsonb(pg_replication_slots) ->> 'wal_status' = 'lost' AS is_lost,
        CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END
          - restart_lsn AS bytes
      FROM pg_replication_slots WHERE NOT active AND NOT temporary LIMIT 10) AS slot) AS idle_slots,
    CASE WHEN current_setting('archive_mode') <> 'off'
      AND last_failed_time > coalesce(last_archived_time, '-infinity') THEN last_failed_wal END AS failed_wal
  FROM pg_stat_archiver`;

interface Slot {
  name: string;
  type: "physical" | "logical";
  is_lost: boolean | null;
  bytes: number | null;
}

export interface Replication {
  is_cut_off: boolean;
  /** The one that is furthest behind. It has no name if it is this server. */
  replicas: { name: string | null; lag_ms: number | null }[] | null;
  idle_slots: Slot[] | null;
  failed_wal: string | null;
}

function sightSlot(target: string, { name, type, is_lost, bytes }: Slot): Suspicion {
  const isLarge = (bytes ?? 0) >= LARGE_SLOT_BYTES;
  const harm = is_lost
    ? "The WAL that it needs is gone, so its reader has to start again."
    : `It keeps ${Math.round((bytes ?? 0) / 1024 ** 2)} MB of WAL on the disk, and that grows.`;

  // Tools that copy data connect to their logical slot only now and then.
  const patienceMs = type === "logical" ? 24 * HOUR_MS : 10 * MINUTE_MS;

  return {
    key: `postgres:slot:${target}:${name}`,
    severity: (bytes ?? 0) >= 10 * LARGE_SLOT_BYTES ? "major" : "minor",
    title: `PostgreSQL ${target}: nothing reads the replication slot ${name}`,
    detail: `${harm} Start its reader, or if that is gone for good: SELECT pg_drop_replication_slot('${name}');`,
    facts: { cause: "separate" },
    afterMs: is_lost || isLarge ? 0 : patienceMs,
  };
}

export function judgeReplication(target: string, replication: Replication): Part {
  const { is_cut_off, replicas, idle_slots, failed_wal } = replication;
  const { name, lag_ms } = replicas?.[0] ?? {};
  const series = `postgres:${target}:replica_lag`;
  const suspicions = (idle_slots ?? []).map((slot) => sightSlot(target, slot));

  if (is_cut_off || (lag_ms ?? 0) >= LAG_MS) {
    const who = name ? `the replica ${name}` : "this standby";

    suspicions.push({
      key: `postgres:replica:${target}`,
      severity: "minor",
      title: `PostgreSQL ${target}: ${is_cut_off ? "this standby gets nothing from its primary" : `${who} is ${describeDuration(lag_ms ?? 0)} behind`}`,
      detail:
        "Its readers see old data. Read the replica's log, and look there for a long query or a slow disk.",
      facts: { cause: "separate", series },
      afterMs: LAG_MS,
      majorAfterMs: HOUR_MS,
    });
  }

  if (failed_wal) {
    suspicions.push({
      key: `postgres:archive:${target}`,
      severity: "minor",
      title: `PostgreSQL ${target} cannot archive its WAL`,
      detail: `archive_command fails on ${failed_wal}. Backups end before that file, and WAL piles up on the disk. The server's log has the command's error.`,
      facts: { cause: "separate" },
      majorAfterMs: HOUR_MS,
    });
  }

  return {
    suspicions,
    samples: replicas ? [{ name: series, value: Math.max(0, lag_ms ?? 0), unit: "ms" }] : [],
  };
}

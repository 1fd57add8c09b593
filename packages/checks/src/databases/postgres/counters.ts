import type { Part, Suspicion } from "../server.js";
import type { Overview } from "./sessions.js";

const WRAPAROUND_AGE = 2 ** 31;

/** A sequence also ends where its column's type does. Of very many, the oldest are read. */
export const SEQUENCES = `
  WITH readings AS (
    SELECT seqrelid::regclass::text AS name, refobjid::regclass::text AS "table", attname AS "column",
      has_sequence_privilege(seqrelid, 'SELECT, USAGE') AS is_readable,
      100.0 * CASE WHEN has_sequence_privilege(seqrelid, 'SELECT, USAGE')
        THEN pg_sequence_last_value(seqrelid) END
        / least(seqmax, CASE atttypid WHEN 21 THEN 32767 WHEN 23 THEN 2147483647 END) AS percent
    FROM pg_sequence JOIN pg_class ON pg_class.oid = seqrelid AND relpersistence = 'p'
    LEFT JOIN pg_depend ON objid = seqrelid AND classid = 'pg_class'::regclass AND deptype IN ('a', 'i')
    LEFT JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
    WHERE NOT seqcycle AND seqincrement > 0 AND seqmax > 0 ORDER BY seqrelid LIMIT 2000
  )
  SELECT name, "table", "column", coalesce(percent, 0)::float AS percent,
    count(*) FILTER (WHERE NOT is_readable) OVER () AS unreadable
  FROM readings ORDER BY 4 DESC LIMIT 5`;

export interface Sequence {
  name: string;
  table: string | null;
  column: string | null;
  percent: number;
  unreadable: number;
}

export function judgeSequences(target: string, sequences: readonly Sequence[]): Part {
  const series = `postgres:${target}:sequence`;

  const sight = ({ name, table, column, percent }: Sequence): Suspicion => ({
    key: `postgres:sequence:${target}:${name}`,
    severity: percent >= 95 ? "major" : "minor",
    title: `PostgreSQL ${target}: the sequence ${name} is ${Math.floor(percent)}% used`,
    detail: `At its end every insert fails. Widen it in a quiet hour: ${table ? `ALTER TABLE ${table} ALTER ${column} TYPE bigint; ` : ""}ALTER SEQUENCE ${name} AS bigint NO MAXVALUE;`,
    facts: { cause: percent >= 100 ? "resource_exhausted" : "separate", series },
  });

  return {
    suspicions: sequences.filter(({ percent }) => percent >= 75).map(sight),
    samples: sequences
      .slice(0, 1)
      .map(({ percent }) => ({ name: series, value: percent, unit: "percent" })),
  };
}

export function judgeWraparound(target: string, { xid_age, oldest_database }: Overview): Part {
  const percent = (100 * xid_age) / WRAPAROUND_AGE;
  const series = `postgres:${target}:wraparound`;

  const suspicion: Suspicion = {
    key: `postgres:wraparound:${target}`,
    severity: percent >= 75 ? "major" : "minor",
    title: `PostgreSQL ${target} is ${Math.floor(percent)}% of the way to transaction wraparound`,
    detail: `At 100% it takes no more writes. The database ${oldest_database} is the oldest. End any old transaction, drop any dead slot, then run: vacuumdb --freeze ${oldest_database}`,
    facts: { cause: "separate", series },
  };

  return {
    suspicions: percent >= 50 ? [suspicion] : [],
    samples: [{ name: series, value: percent, unit: "percent" }],
  };
}

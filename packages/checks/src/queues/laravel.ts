import type { Sources } from "../check.js";
import { query } from "../databases/server.js";
import { askEach, MAX_QUEUES, type Queue, type RedisQueueSystem, sum } from "./queue.js";

/** Counting stops here, so that a flooded table is not read whole. */
const MAX_ROWS = 100_000;

export const laravel: RedisQueueSystem = {
  title: "Laravel",
  whenStalled: "See whether php artisan queue:work, or Horizon, runs and lists this queue.",
  whenFailing:
    "List them with php artisan queue:failed. Once the cause is mended: php artisan queue:retry all",
  pattern: "*queues:*",

  async read(ask, found, now) {
    // An empty list has no key, but the keys beside it may remain.
    const lists = new Set(found.map((key) => key.replace(/:(notify|reserved|delayed)$/, "")));

    const rows = await askEach<string, [number | false, string, number]>(
      ask,
      [...lists],
      (list) => [
        ["LLEN", list],
        ["LINDEX", list, 0],
        ["ZCOUNT", `${list}:reserved`, now / 1000, "+inf"],
      ],
    );

    return rows.flatMap(([list, waiting, next, active]) =>
      waiting === false ? [] : [{ name: list.replace(/^.*queues:/, ""), waiting, next, active }],
    );
  },
};

const COLUMNS = {
  postgres: "information_schema.columns WHERE table_schema = ANY (current_schemas(false))",
  mysql: "information_schema.columns WHERE table_schema = DATABASE()",
  sqlite: `(SELECT tables.name AS table_name, columns.name AS column_name
    FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
    WHERE tables.type = 'table' AND tables.name LIKE '%jobs') WHERE 1`,
};

/** Known by their columns, since the names may have a prefix and other programs have `jobs` too. */
async function findTables(
  sources: Sources,
  database: string,
): Promise<{ jobs?: string; failed?: string }> {
  const tables = await query<{ name: string; columns: number }>(
    sources,
    database,
    `SELECT table_name AS name, count(*) AS columns
    FROM ${COLUMNS[sources.settings.databases[database] ?? "sqlite"]} AND table_name LIKE '%jobs'
      AND column_name IN ('queue', 'payload', 'reserved_at', 'available_at', 'exception', 'failed_at')
    GROUP BY table_name HAVING count(*) = 4 ORDER BY 1`,
  );
  const names = tables.map(({ name }) => name).filter((name) => /^[a-z_][a-z\d_]*$/.test(name));

  return {
    jobs: names.find((name) => !name.endsWith("failed_jobs")),
    failed: names.find((name) => name.endsWith("failed_jobs")),
  };
}

/** The `database` driver's queues, and the failed jobs of every driver. */
export async function readLaravelTables(sources: Sources, database: string): Promise<Queue[]> {
  const { jobs, failed } = await findTables(sources, database);
  const dueId = `CASE WHEN reserved_at IS NULL AND available_at <= ${Math.floor(sources.now / 1000)} THEN id END`;

  const count = (
    table: string | undefined,
    fields: string,
    columns: string,
  ): Promise<Partial<Queue>[]> =>
    table
      ? query(
          sources,
          database,
          `SELECT queue AS name, ${fields} FROM (SELECT ${columns} FROM ${table} ORDER BY id LIMIT ${MAX_ROWS}) AS oldest
          GROUP BY queue ORDER BY queue LIMIT ${MAX_QUEUES}`,
        )
      : Promise.resolve([]);

  const backlogs = await count(
    jobs,
    `count(${dueId}) AS waiting, min(${dueId}) AS next, count(reserved_at) AS active`,
    "id, queue, reserved_at, available_at",
  );

  const empty = { system: laravel, waiting: 0, next: "", active: 0 };
  const failures = await count(failed, "count(*) AS failed", "queue");

  return [
    ...backlogs.map((row) => ({ ...empty, name: "", ...row })),
    // A queue with no rows cannot be seen, so failures are counted together.
    ...(failed
      ? [
          {
            ...empty,
            name: failed,
            isFailedList: true,
            failed: sum(failures.map((row) => row.failed)),
            failingMost: failures.sort(
              (left, right) => Number(right.failed) - Number(left.failed),
            )[0]?.name,
          },
        ]
      : []),
  ];
}

import { z } from "zod";
import { defineCheck, type Gap, type Sources } from "../check.js";
import { describeDuration, quoted, shorten } from "../text.js";
import { type Connections, isNearLimit, judgeConnections } from "./connections.js";
import { readLocks } from "./mysql-locks.js";
import {
  conclude,
  databasesOf,
  failureOf,
  firstSeenSchema,
  HOUR_MS,
  judgeFailure,
  MINUTE_MS,
  type Part,
  query,
  type ServerKind,
  type Suspicion,
  twice,
} from "./server.js";

const MYSQL: ServerKind = {
  id: "mysql",
  title: "MySQL",
  setting: "databases",
  full: /too many connections|max_user_connections/i,
  whenDown: "See whether it runs, and read the end of its log: systemctl status mysql mariadb",
  whenFull:
    "Restart the program that holds the most, or shrink its pool. To see who: SHOW PROCESSLIST;",
};

const LAG_MS = MINUTE_MS;

const HOLDERS = `
  SELECT CONCAT(user, ' (', SUBSTRING_INDEX(host, ':', 1), ', ', command, ')') AS who, COUNT(*) AS count
  FROM information_schema.processlist GROUP BY 1 ORDER BY 2 DESC LIMIT 3`;

interface Server {
  version: string;
  limit: number;
}

async function readConnections(sources: Sources, target: string): Promise<Connections & Server> {
  const ask = <Row>(text: string): Promise<Row[]> => query<Row>(sources, target, text);
  const [server] = await ask<Server>("SELECT VERSION() AS version, @@max_connections AS `limit`");
  const [status] = await ask<{ Value: string }>("SHOW GLOBAL STATUS LIKE 'Threads_connected'");
  const connections = { ...(server as Server), used: Number(status?.Value) };

  return {
    ...connections,
    holders: isNearLimit(connections) ? await ask<{ who: string; count: number }>(HOLDERS) : [],
  };
}

/** MySQL 8 renamed the columns. MariaDB and older servers keep the first names. */
function judgeReplica(target: string, row: Record<string, unknown>): Part {
  const field = (name: string): string =>
    String(row[name] ?? row[name.replace("Slave", "Replica").replace("Master", "Source")] ?? "");

  const isStopped = field("Slave_IO_Running") !== "Yes" || field("Slave_SQL_Running") !== "Yes";
  const lagMs =
    1000 * Math.max(0, Number(field("Seconds_Behind_Master")) - Number(field("SQL_Delay")));
  const error = field("Last_SQL_Error") || field("Last_IO_Error");
  const source = field("Master_Host");
  const series = `mysql:${target}:replica_lag`;

  const suspicion: Suspicion = {
    key: `mysql:replica:${target}:${field("Connection_name") || field("Channel_Name") || source}`,
    severity: "minor",
    title: isStopped
      ? `MySQL ${target} has stopped replicating from ${source}`
      : `MySQL ${target} is ${describeDuration(lagMs)} behind ${source}`,
    detail: isStopped
      ? `${error ? `It says: ${shorten(error, 300)}\nMend that, then run` : "It gives no error. If nobody meant to stop it, run"}: START REPLICA;`
      : "Its readers see old data. Look in its SHOW PROCESSLIST for a large write or a lock.",
    facts: { cause: "separate", series },
    afterMs: isStopped ? 0 : LAG_MS,
    majorAfterMs: HOUR_MS,
  };

  return {
    suspicions: isStopped || lagMs >= LAG_MS ? [suspicion] : [],
    samples: isStopped ? [] : [{ name: series, value: lagMs, unit: "ms" }],
  };
}

function replicaStatement(version: string): string {
  if (/mariadb/i.test(version)) {
    return "SHOW ALL SLAVES STATUS";
  }

  return /^(5\.|8\.0\.)/.test(version) ? "SHOW SLAVE STATUS" : "SHOW REPLICA STATUS";
}

async function readParts(
  sources: Sources,
  target: string,
  server: Connections & Server,
): Promise<Part[]> {
  const replication = /mariadb/i.test(server.version) ? "REPLICA MONITOR" : "REPLICATION CLIENT";
  const remedy = `Name a monitoring account in its URL, and no database. To make one: CREATE USER watch IDENTIFIED BY '<password>'; GRANT PROCESS, ${replication} ON *.* TO watch;`;

  const orGap =
    (topic: string) =>
    (error: unknown): Part[] => {
      const reason = failureOf(error);
      const hides = [`mysql:${topic}:*`];

      const gap: Gap = /denied/i.test(reason)
        ? {
            kind: "denied",
            subject: `MySQL ${target}`,
            reason: `The account cannot see ${topic}s`,
            remedy,
            hides,
          }
        : {
            kind: MYSQL.full.test(reason) ? "skipped" : "failed",
            subject: `MySQL ${target} (${topic}s)`,
            reason,
            hides,
          };

      return [{ gaps: [gap] }];
    };

  const locks = await readLocks(sources, target).then((part) => [part], orGap("lock"));
  const replicas = await query<Record<string, unknown>>(
    sources,
    target,
    replicaStatement(server.version),
  ).then((rows) => rows.map((row) => judgeReplica(target, row)), orGap("replica"));

  return [judgeConnections(MYSQL, target, server), ...locks, ...replicas];
}

export const mysqlCheck = defineCheck({
  id: "mysql",
  declaration: {
    title: "MySQL",
    needs:
      "It looks at each MySQL or MariaDB URL in `databases`. To see everything, the account needs `PROCESS`, and `REPLICATION CLIENT` or MariaDB's `REPLICA MONITOR`.",
    raises: {
      "mysql:down:*": "Two tries to connect, a second apart, failed.",
      "mysql:connections:*": "80% of the connections are in use. At 95% it is major.",
      "mysql:lock:*": "A statement has waited 30 seconds for a row or a table.",
      "mysql:replica:*":
        "The server is a replica that has stopped, or stays a minute behind. After an hour it is major.",
    },
  },
  state: z.object({ firstSeen: firstSeenSchema }),
  targets: (sources) => databasesOf(sources, "mysql"),

  async look(context) {
    const { target, now, state } = context;
    let summary: string | undefined;

    const parts = await twice(context, () => readConnections(context, target)).then(
      (server) => {
        summary = `MySQL ${quoted(target)}: ${server.used} of ${server.limit} connections`;

        return readParts(context, target, server);
      },
      (error) => [judgeFailure(MYSQL, context, error)],
    );

    const { look, firstSeen } = conclude(`MySQL ${target}`, parts, now, state?.firstSeen);

    return { ...look, summary, state: { firstSeen } };
  },
});

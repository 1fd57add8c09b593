import { z } from "zod";
import { defineCheck, type Gap, type Sources } from "../../check.js";
import { counted, quoted } from "../../text.js";
import { judgeConnections } from "../connections.js";
import {
  conclude,
  databasesOf,
  failureOf,
  firstSeenSchema,
  judgeFailure,
  type Part,
  query,
  type ServerKind,
  twice,
} from "../server.js";
import { judgeSequences, judgeWraparound, SEQUENCES, type Sequence } from "./counters.js";
import { judgeReplication, REPLICATION, type Replication } from "./replication.js";
import { CONNECTIONS, judgeSessions, type Overview, SESSIONS, type Session } from "./sessions.js";

const POSTGRES: ServerKind = {
  id: "postgres",
  title: "PostgreSQL",
  setting: "databases",
  full: /too many (clients|connections)|connection slots|no more connections allowed/i,
  whenDown: "See whether it runs, and read the end of its log: systemctl status 'postgresql*'",
  whenFull:
    "Restart the program that holds the most, or shrink its pool. To see who: SELECT usename, application_name, state, count(*) FROM pg_stat_activity GROUP BY 1, 2, 3;",
};

const MAKE_ACCOUNT =
  "Name a monitoring account in its URL. To make one: CREATE ROLE watch LOGIN PASSWORD '<password>' IN ROLE pg_monitor; GRANT SELECT ON ALL SEQUENCES IN SCHEMA public TO watch;";

function keysOf(topics: readonly string[]): string[] {
  return topics.map((topic) => `postgres:${topic}:*`);
}

/** The account still sees its own role's sessions, so only what it cannot see at all is hidden. */
function denial(target: string, reason: string, topics: readonly string[]): Gap {
  return {
    kind: "denied",
    subject: `PostgreSQL ${target}`,
    reason,
    remedy: MAKE_ACCOUNT,
    hides: keysOf(topics),
  };
}

/** One after another, so that the check never takes more than one connection. */
async function readParts(sources: Sources, target: string, overview: Overview): Promise<Part[]> {
  const read = <Row>(text: string, topics: string[], judge: (rows: Row[]) => Part): Promise<Part> =>
    query<Row>(sources, target, text).then(judge, (error) => {
      const reason = failureOf(error);
      const kind = /not supported|unsupported|too many|slots/i.test(reason) ? "skipped" : "failed";
      const gap: Gap = {
        kind,
        subject: `PostgreSQL ${target} (${topics.join(", ")})`,
        reason,
        hides: keysOf(topics),
      };

      return { gaps: [/permission denied/.test(reason) ? denial(target, reason, topics) : gap] };
    });

  const unseen = "The account cannot see other roles' transactions, or how far replicas lag";

  return [
    judgeConnections(POSTGRES, target, overview),
    judgeWraparound(target, overview),
    { gaps: overview.sees_all ? [] : [denial(target, unseen, [])] },
    await read<Session>(SESSIONS, ["lock", "transaction"], (rows) =>
      judgeSessions(target, rows, sources.now),
    ),
    await read<Replication>(REPLICATION, ["replica", "slot", "archive"], ([row]) =>
      row ? judgeReplication(target, row) : {},
    ),
    await read<Sequence>(SEQUENCES, ["sequence"], (rows) => {
      const unreadable = rows[0]?.unreadable ?? 0;
      const gaps = [denial(target, `It cannot read ${counted(unreadable, "sequence")}`, [])];

      return { ...judgeSequences(target, rows), gaps: unreadable > 0 ? gaps : [] };
    }),
  ];
}

export const postgresCheck = defineCheck({
  id: "postgres",
  declaration: {
    title: "PostgreSQL",
    needs:
      "It looks at each PostgreSQL URL in `databases`. To see everything, the account needs `pg_monitor` and `SELECT` on the sequences.",
    raises: {
      "postgres:down:*": "Two tries to connect, a second apart, failed.",
      "postgres:connections:*":
        "80% of the connections of the server, the database or a role are in use. At 95% it is major.",
      "postgres:lock:*":
        "A statement has waited a minute for a lock. The finding names the blocking statement.",
      "postgres:transaction:*": "A transaction has been idle for 5 minutes, or open for an hour.",
      "postgres:wraparound:*": "Half of the transaction ids are used. At 75% it is major.",
      "postgres:sequence:*":
        "A sequence has used 75% of its range, or of its column's. At 95% it is major.",
      "postgres:replica:*":
        "A replica stays a minute behind, or is cut off. After an hour it is major.",
      "postgres:slot:*":
        "A replication slot is lost, or unread for 10 minutes (a day if it is logical), or unread with 1 GB of WAL.",
      "postgres:archive:*": "The last try to archive WAL failed. After an hour it is major.",
    },
  },
  state: z.object({ firstSeen: firstSeenSchema }),
  targets: (sources) => databasesOf(sources, "postgres"),

  async look(context) {
    const { target, now, state } = context;
    let summary: string | undefined;

    const parts = await twice(context, () => query<Overview>(context, target, CONNECTIONS)).then(
      ([overview]) => {
        summary = `PostgreSQL ${quoted(target)}: ${overview?.used} of ${overview?.limit} connections`;

        return readParts(context, target, overview as Overview);
      },
      (error) => [judgeFailure(POSTGRES, context, error)],
    );

    const { look, firstSeen } = conclude(`PostgreSQL ${target}`, parts, now, state?.firstSeen);

    return { ...look, summary, state: { firstSeen } };
  },
});

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler } from "kysely";
import { StoreError } from "../store-error.js";
import type { Backend } from "./backend.js";
import { MAX_RETRY_DELAY_MS, SqliteConnection } from "./sqlite-connection.js";

/**
 * No WAL: the bundled SQLite predates a fix for its corruption. Without spilling, a transaction
 * shuts readers out only while it commits.
 */
const WRITER_SETTINGS = "pragma journal_mode = truncate; pragma cache_spill = off";
const TAKE_READ_LOCK = "begin; pragma schema_version";

/** SQLite keeps no queue for its lock, so a busy writer has to leave gaps for other processes. */
const MAX_WRITE_STREAK_MS = 200;
const GAP_MS = 2 * MAX_RETRY_DELAY_MS;

function connect(path: string): SqliteConnection {
  try {
    // Never open a file that exists: closing it would drop the locks of this whole process.
    if (!existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, "", { flag: "a", mode: 0o600 });
    }

    return new SqliteConnection(path);
  } catch (cause) {
    const { message } = cause as Error;

    throw new StoreError("unusable", `The store ${path} cannot be opened: ${message}`, { cause });
  }
}

/** Reads have a connection of their own, so they neither join a transaction nor wait for it. */
export function openSqlite(location: string): Backend {
  const path = resolve(location);
  const reader = connect(path);
  const writer = connect(path);
  let isWriterSetUp = false;
  let streakStart = 0;
  let lastWriteEnd = 0;

  async function leaveGapIfDue(): Promise<void> {
    if (performance.now() - lastWriteEnd >= GAP_MS) {
      streakStart = performance.now();
    } else if (performance.now() - streakStart > MAX_WRITE_STREAK_MS) {
      await sleep(GAP_MS);
      streakStart = performance.now();
    }
  }

  async function begin(): Promise<void> {
    if (!isWriterSetUp) {
      await writer.whenUnlocked(() => writer.exec(WRITER_SETTINGS));
      isWriterSetUp = true;
    }

    await writer.whenUnlocked(() => writer.exec("begin immediate"));
  }

  return {
    kind: "sqlite",
    label: path,
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new SqliteQueryCompiler(),
    },

    read: (sql, parameters) =>
      reader.whenUnlocked(() => {
        try {
          reader.exec(TAKE_READ_LOCK);

          return reader.query(sql, parameters);
        } finally {
          reader.rollBackIfOpen();
        }
      }),

    async transact(work) {
      await leaveGapIfDue();
      await begin();

      try {
        const result = await work(async (sql, parameters) => writer.query(sql, parameters));
        await writer.whenUnlocked(() => writer.exec("commit"));

        return result;
      } finally {
        writer.rollBackIfOpen();
        lastWriteEnd = performance.now();
      }
    },

    async close() {
      reader.close();
      writer.close();
    },
  };
}

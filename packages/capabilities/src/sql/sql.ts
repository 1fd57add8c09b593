import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import { CapabilityError } from "../capability-error.js";
import { lookAt } from "../file-errors.js";
import type { DatabaseOptions, Surroundings } from "../options.js";
import { describeFailure, withSecrets } from "../secrets/masking.js";
import { engineOf, sqlitePathOf } from "./database-url.js";
import type { Engine, Parameter, RunQuery } from "./engine.js";
import { type SqlResult, toResult } from "./result.js";
import { checkStatement } from "./statement.js";

const MAX_QUERY_BYTES = 64 * 1024;

/** Allowed on top of the statement's time, for connecting and for the server to say that it gave up. */
const GRACE_MS = 3000;

/** A protocol's framing and escapes take more room than the rows that they carry. */
const WIRE_FACTOR = 4;

const DRIVERS: Record<Engine, () => Promise<{ runQuery: RunQuery }>> = {
  postgres: () => import("./postgres.js"),
  mysql: () => import("./mysql.js"),
  sqlite: () => import("./sqlite.js"),
};

async function query(
  surroundings: Surroundings,
  { name, url, allowPrivileged = false }: DatabaseOptions & { name: string },
  { text, params }: { text: string; params: Parameter[] },
  callerSignal: AbortSignal,
): Promise<SqlResult> {
  const { limits, readRoot = "" } = surroundings;
  const engine = engineOf(url);

  if (!engine) {
    throw new CapabilityError(
      "unreadable",
      `the URL of ${name} starts with none of postgres://, mysql:// and sqlite:. The owner has to fix it.`,
    );
  }

  const mask = withSecrets(surroundings.mask, { env: { url } });
  const statement = checkStatement(engine, text, params.length);
  const { runQuery } = await DRIVERS[engine]();
  const deadline = AbortSignal.timeout(limits.sqlTimeoutMs + GRACE_MS);

  try {
    callerSignal.throwIfAborted();

    const table = await runQuery({
      url: engine === "sqlite" ? sqlitePathOf(url, readRoot) : url,
      allowPrivileged,
      statement,
      params,
      timeoutMs: limits.sqlTimeoutMs,
      maxRows: limits.sqlRows,
      maxBytes: limits.sqlBytes * WIRE_FACTOR,
      signal: AbortSignal.any([callerSignal, deadline]),
    });

    return toResult(table, mask, limits.sqlBytes);
  } catch (error) {
    if (error instanceof CapabilityError) {
      throw new CapabilityError(
        error.code,
        describeFailure(new Error(error.reason), mask),
        error.advice,
      );
    }

    const reason = deadline.aborted
      ? `timeout after ${limits.sqlTimeoutMs / 1000} s`
      : describeFailure(error, mask);

    const advice = /timeout|time exceeded|_time/.test(reason)
      ? "Try one cheaper query."
      : "Report it.";

    throw new CapabilityError(
      "unreadable",
      `database ${name} could not be read: ${reason}.`,
      advice,
    );
  }
}

/** Empty when the owner has named no database. */
export function createSql(surroundings: Surroundings): Capability[] {
  const databases = new Map(Object.entries(surroundings.databases ?? {}));

  const listed = [...databases].map(([name, { url }]) => {
    const engine = engineOf(url);

    return `${name} (${engine ?? "unknown"}, params ${engine === "postgres" ? "$1" : "?"})`;
  });

  const sql = defineCapability({
    name: "sql",
    description: `One read-only query; returns {rows, truncated}. name: ${listed.join(", ")}`,
    args: z.object({
      name: z.string(),
      query: z.string(),
      params: z.array(z.union([z.string(), z.number(), z.boolean(), z.null()])).default([]),
    }),
    effect: "read",
    handler({ name, query: text, params }, context) {
      const database = databases.get(name);

      if (!database) {
        throw new CapabilityError(
          "not_found",
          `there is no such database. Use: ${listed.join(", ")}.`,
        );
      }

      if (Buffer.byteLength(JSON.stringify([text, params])) > MAX_QUERY_BYTES) {
        throw new CapabilityError("too_large", "a query and its params may total 64 KB at most.");
      }

      return lookAt(`sql:${name}`, context, () =>
        query(surroundings, { ...database, name }, { text, params }, context.signal),
      );
    },
  });

  return databases.size > 0 ? [sql] : [];
}

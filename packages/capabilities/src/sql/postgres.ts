import { connectClient } from "@watch/postgres";
import pg from "pg";
import { collectRows } from "./collect-rows.js";
import {
  badStatement,
  describeBinary,
  privilegedAccount,
  type RunQuery,
  toExactNumber,
} from "./engine.js";

/** Covers every role that the account could switch to, as a statement can do that too. */
const FIND_PRIVILEGE = `
  WITH reachable AS (SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER'))
  SELECT 'superuser' AS name FROM reachable WHERE rolsuper
  UNION ALL
  SELECT rolname::text FROM reachable
  WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
  UNION ALL
  SELECT proname::text FROM pg_proc, reachable
  WHERE proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'lo_import', 'lo_export')
    AND has_function_privilege(reachable.oid, pg_proc.oid, 'EXECUTE')
  LIMIT 1`;

/** SQLSTATE classes that blame the statement, except for a missing grant (42501). */
const STATEMENT_FAULT = /^(?:0A|21|22|25|3F|42(?!501)|08P01)/;

const { INT8, NUMERIC, BYTEA, DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL } = pg.types.builtins;
const TIME_ARRAY_TYPES = [1115, 1182, 1185, 1187];

/** Times stay as the server wrote them, rather than moving to this machine's zone. */
const PARSERS = new Map<number, (text: string) => unknown>([
  [INT8, toExactNumber],
  [NUMERIC, toExactNumber],
  [BYTEA, (hex) => describeBinary(hex.length / 2 - 1)],
  ...[DATE, TIMESTAMP, TIMESTAMPTZ, INTERVAL, ...TIME_ARRAY_TYPES].map(
    (id) => [id, String] as const,
  ),
]);

const types: pg.CustomTypesConfig = {
  getTypeParser: (id) => PARSERS.get(id) ?? pg.types.getTypeParser(id),
};

export const runQuery: RunQuery = async (request) => {
  const { url, statement, params, timeoutMs, signal } = request;
  const client = await connectClient(url, { application_name: "watchd", types }, signal);

  try {
    await client.query(`BEGIN READ ONLY; SET LOCAL statement_timeout = ${Math.ceil(timeoutMs)}`);

    // Runs in any case: after a first query, the transaction can no longer be made writable.
    const [privilege] = (await client.query(FIND_PRIVILEGE)).rows;

    if (privilege && !request.allowPrivileged) {
      throw privilegedAccount(privilege.name);
    }

    // The extended protocol takes one statement only.
    const config = {
      text: statement,
      values: params,
      rowMode: "array",
      queryMode: "extended",
      types,
    };
    const query = new pg.Query(config);
    let columns: string[] = [];

    client.connection.once("rowDescription", ({ fields }: pg.QueryResult) => {
      columns = fields.map(({ name }) => name);
    });

    const result = await collectRows(client.query(query), "row", client.connection.stream, request);

    if (!result.isUnfinished) {
      await client.query("ROLLBACK");
    }

    return { ...result, columns };
  } catch (error) {
    const isStatementFault =
      error instanceof pg.DatabaseError && STATEMENT_FAULT.test(error.code ?? "");

    throw isStatementFault
      ? badStatement([error.message, error.hint].filter(Boolean).join(". "))
      : error;
  } finally {
    // Says goodbye where it can, and drops a connection that is still sending rows.
    await client.end();
  }
};

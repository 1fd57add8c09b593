import type { Socket } from "node:net";
import mysql, { type Connection, type FieldPacket, type QueryError } from "mysql2";
import { untilAborted } from "../until-aborted.js";
import { collectRows } from "./collect-rows.js";
import {
  badStatement,
  describeBinary,
  privilegedAccount,
  type QueryRequest,
  type RunQuery,
  type Table,
  toExactNumber,
} from "./engine.js";
import { readMysqlUrl } from "./mysql-url.js";

const SERVER_PRIVILEGE =
  /^GRANT (?:[^`'"]*, )?(FILE|SUPER|ALL PRIVILEGES)(?:, ?[^`'"]*)? ON \*\.\* /;

/** SQLSTATE classes that blame the statement, except that 42 covers access too. */
const STATEMENT_FAULT = /^(?:21|22|23|25|42)/;
const ACCESS_FAULT = /DENIED|BAD_DB|LIMIT_REACHED|TOO_MANY_USER/;
const ARGUMENT_FAULTS = new Set([
  "ER_WRONG_ARGUMENTS",
  "ER_MALFORMED_PACKET",
  "ER_INVALID_GROUP_FUNC_USE",
]);

const DECIMAL_TYPES = new Set([mysql.Types.DECIMAL, mysql.Types.NEWDECIMAL]);

const OFFERS_TLS = 0x800;

function connect(url: string): Connection {
  const { isTlsOptional, ...target } = readMysqlUrl(url);

  const connection = mysql.createConnection({
    ...target,
    flags: ["-LOCAL_FILES"],
    connectTimeout: 0,
    rowsAsArray: true,
    dateStrings: true,
    supportBigNumbers: true,
  }) as Connection & { serverCapabilityFlags: number };

  // The driver asks once the server has greeted it. A second try would be logged as a failed login.
  if (isTlsOptional) {
    Object.defineProperty(connection.config, "ssl", {
      get: () => (connection.serverCapabilityFlags & OFFERS_TLS ? target.ssl : false),
    });
  }

  // The driver names no host to TLS when it is an address, and Node would then expect `localhost`.
  Object.assign(socketOf(connection), { _host: connection.config.host });

  return connection;
}

/** The driver has no public way to it. It is replaced when TLS starts. */
function socketOf(connection: Connection): Socket {
  return (connection as Connection & { stream: Socket }).stream;
}

function toValue(value: unknown, { columnType = -1 }: Partial<FieldPacket> = {}): unknown {
  if (Buffer.isBuffer(value)) {
    return describeBinary(value.length);
  }

  return typeof value === "string" && DECIMAL_TYPES.has(columnType) ? toExactNumber(value) : value;
}

async function prepareSession(connection: Connection, request: QueryRequest): Promise<void> {
  const ask = async (sql: string): Promise<string[][]> =>
    (await connection.promise().query(sql))[0] as unknown as string[][];

  const grants = (await ask("SHOW GRANTS")).flat();
  const [privilege] = grants.flatMap((grant) => SERVER_PRIVILEGE.exec(grant)?.[1] ?? []);

  if (privilege && !request.allowPrivileged) {
    throw privilegedAccount(privilege);
  }

  const isMariaDb = /mariadb/i.test(String(await ask("SELECT VERSION()")));

  await ask(
    isMariaDb
      ? `SET SESSION max_statement_time = ${request.timeoutMs / 1000}`
      : `SET SESSION max_execution_time = ${Math.ceil(request.timeoutMs)}`,
  );

  // The first also covers a statement that would end the transaction by committing it.
  await ask("SET SESSION TRANSACTION READ ONLY");
  await ask("START TRANSACTION READ ONLY");
}

async function readTable(connection: Connection, request: QueryRequest): Promise<Table> {
  const { statement, params } = request;
  let fields: FieldPacket[] = [];

  await prepareSession(connection, request);

  // `execute` binds on the server, where `query` would splice the params into the text.
  const query =
    params.length > 0 ? connection.execute(statement, params) : connection.query(statement);

  query.on("fields", (received?: FieldPacket[]) => {
    fields = received ?? [];
  });

  const { rows, isUnfinished } = await collectRows(query, "result", socketOf(connection), request);

  return {
    columns: fields.map(({ name }) => name),
    rows: rows.map((row) => row.map((value, index) => toValue(value, fields[index]))),
    isUnfinished,
  };
}

function isStatementFault({ code, sqlState = "", message }: QueryError): boolean {
  if (ARGUMENT_FAULTS.has(code) || /bind parameters/i.test(message)) {
    return true;
  }

  return STATEMENT_FAULT.test(sqlState) && !ACCESS_FAULT.test(code);
}

export const runQuery: RunQuery = async (request) => {
  const connection = connect(request.url);

  // A streaming query is not told when its connection is lost.
  const lost = new Promise<never>((_resolve, reject) => {
    connection.on("error", reject);
  });

  try {
    return await untilAborted(Promise.race([readTable(connection, request), lost]), request.signal);
  } catch (error) {
    if ((error as QueryError).code === "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED") {
      throw new Error("its login needs TLS: the owner has to add ?ssl-mode=REQUIRED to its URL");
    }

    throw isStatementFault(error as QueryError)
      ? badStatement((error as QueryError).message)
      : error;
  } finally {
    // Without the goodbye, the server logs each visit as an aborted connection.
    connection.end(() => {});
    setImmediate(() => socketOf(connection).destroy());
  }
};

import { access, constants } from "node:fs/promises";
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { runProgram } from "../run-program.js";
import {
  badStatement,
  describeBinary,
  type RunQuery,
  type Table,
  toExactNumber,
} from "./engine.js";

const HEAP_BYTES = 256 * 1024 * 1024;

/** Room in the answer for column names, beside the rows. */
const HEADER_BYTES = 1024 * 1024;

/** The primary result codes that blame the statement: ERROR, READONLY, TOOBIG, MISMATCH, RANGE. */
const STATEMENT_FAULTS = new Set([1, 8, 18, 20, 25]);

/**
 * Runs in a process of its own, because nothing else can stop a native query, and because libsql
 * aborts on some data. Its thread ends it on time even if we have died. It is text, so that it
 * needs no file of its own in a bundle.
 */
const READER = `
  const { library, uri, statement, params, timeoutMs, maxRows, maxBytes } = JSON.parse(process.argv[1]);
  const { Worker } = require("node:worker_threads");

  new Worker("setTimeout(() => process.kill(process.pid, 'SIGKILL'), " + timeoutMs + ")", { eval: true }).unref();

  const toParam = (value) => (typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value) : value);
  const toCell = (value) => {
    if (typeof value === "bigint") return { integer: String(value) };
    return value?.byteLength === undefined ? value : { bytes: value.byteLength };
  };

  function read() {
    const database = new (require(library))(uri);
    database.exec("PRAGMA busy_timeout = 5000; PRAGMA hard_heap_limit = ${HEAP_BYTES}; PRAGMA trusted_schema = OFF");

    const query = database.prepare(statement).safeIntegers(true);
    const columns = query.columns().map(({ name }) => name);
    if (columns.length === 0) throw { message: "sql only reads", rawCode: 8 };

    const rows = [];
    let bytes = 0;

    for (const values of query.raw(true).iterate(params.map(toParam))) {
      const row = values.map(toCell);
      bytes += Buffer.byteLength(JSON.stringify(row)) + 1;

      if (rows.length === maxRows || bytes > maxBytes) return { columns, rows, isUnfinished: true };
      rows.push(row);
    }

    return { columns, rows, isUnfinished: false };
  }

  try {
    console.log(JSON.stringify(read()));
  } catch ({ message, rawCode }) {
    console.log(JSON.stringify({ error: message, code: rawCode }));
  }
`;

type Cell = string | number | null | { integer: string } | { bytes: number };

type Answer = (Table & { rows: Cell[][] }) | { error: string; code?: number };

function toValue(cell: Cell): unknown {
  if (typeof cell !== "object" || cell === null) {
    return cell;
  }

  return "integer" in cell ? toExactNumber(cell.integer) : describeBinary(cell.bytes);
}

export const runQuery: RunQuery = async ({ url: path, signal, ...request }) => {
  await access(path, constants.R_OK);

  const library = createRequire(import.meta.url).resolve("libsql");
  const uri = `${pathToFileURL(path)}?mode=ro`;

  // The caller's signal carries the deadline. The reader's own is only for an orphan.
  const timeoutMs = request.timeoutMs + 10_000;

  const result = await runProgram({
    argv: [
      process.execPath,
      "--eval",
      READER,
      JSON.stringify({ ...request, library, uri, timeoutMs }),
    ],
    cwd: "/",
    env: {},
    timeoutMs,
    signal,
    maxOutputBytes: request.maxBytes + HEADER_BYTES,
    separateStderr: true,
  });

  if (result.outcome !== "exited" || result.code !== 0 || result.truncated) {
    throw new Error("SQLite stopped without an answer. A column may hold text that is not UTF-8");
  }

  const answer: Answer = JSON.parse(result.output);

  if ("error" in answer) {
    throw STATEMENT_FAULTS.has(answer.code ?? 0)
      ? badStatement(answer.error)
      : new Error(answer.error);
  }

  return { ...answer, rows: answer.rows.map((row) => (row as Cell[]).map(toValue)) };
};

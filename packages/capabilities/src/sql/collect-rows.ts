import type { EventEmitter } from "node:events";
import type { QueryRequest, Table } from "./engine.js";

/**
 * Gathers rows until the query ends or a limit is passed. Bytes are counted on the socket,
 * since a driver hands over nothing until it holds the whole of a row, however large.
 */
export function collectRows(
  query: EventEmitter,
  rowEvent: string,
  socket: EventEmitter,
  { maxRows, maxBytes }: QueryRequest,
): Promise<Omit<Table, "columns">> {
  const rows: unknown[][] = [];
  let bytes = 0;

  return new Promise((resolve, reject) => {
    socket.on("data", (chunk: Buffer) => {
      bytes += chunk.length;

      if (bytes > maxBytes) {
        resolve({ rows, isUnfinished: true });
      }
    });

    query.on(rowEvent, (row: unknown) => {
      if (rows.length === maxRows) {
        resolve({ rows, isUnfinished: true });
      } else if (Array.isArray(row)) {
        rows.push(row);
      }
    });

    query.on("end", () => resolve({ rows, isUnfinished: false }));
    query.on("error", reject);
  });
}

import { CapabilityError } from "../capability-error.js";
import type { Mask } from "../secrets/mask.js";
import { maskData } from "../secrets/masking.js";
import { createUniqueNames } from "../unique-names.js";
import type { Table } from "./engine.js";

export interface SqlResult {
  columns: string[];
  rows: Record<string, unknown>[];
  truncated: boolean;
}

/** Masks the rows and keeps as many whole ones as fit in `maxBytes` of JSON. */
export function toResult(table: Table, mask: Mask, maxBytes: number): SqlResult {
  const uniqueName = createUniqueNames();
  const columns = table.columns.map((name) => uniqueName(mask.apply(name)));
  const rows: SqlResult["rows"] = [];
  let bytes = 0;

  for (const values of table.rows) {
    const row = Object.fromEntries(
      columns.map((name, index) => [name, maskData(values[index], mask, table.columns[index])]),
    );

    bytes += Buffer.byteLength(JSON.stringify(row));

    if (bytes > maxBytes) {
      break;
    }

    rows.push(row);
  }

  const truncated = table.isUnfinished || rows.length < table.rows.length;

  // No rows would read as "nothing found".
  if (truncated && rows.length === 0) {
    throw new CapabilityError(
      "too_large",
      `the first row is over ${maxBytes} bytes. Select fewer columns, or shorten them with substr().`,
    );
  }

  return { columns, rows, truncated };
}

import type { CreateTableBuilder } from "kysely";
import type { Db } from "../schema.js";
import type { ColumnTypes, Migration } from "./migration.js";

export interface Table {
  serial?: string;
  /** A name that ends in `?` may be null. */
  text: string[];
  integer: string[];
  primaryKey?: string[];
  unique?: string[];
  indexes: string[][];
}

async function createTable(db: Db, types: ColumnTypes, name: string, table: Table): Promise<void> {
  let create: CreateTableBuilder<string, string> = db.schema.createTable(name);

  if (table.serial) {
    create = create.addColumn(table.serial, types.serial);
  }

  // Numbers come first, so that SQLite reaches them without reading past a long text.
  for (const type of ["integer", "text"] as const) {
    for (const column of table[type]) {
      create = column.endsWith("?")
        ? create.addColumn(column.slice(0, -1), types[type])
        : create.addColumn(column, types[type], (definition) => definition.notNull());
    }
  }

  if (table.primaryKey) {
    create = create.addPrimaryKeyConstraint(`${name}Key`, table.primaryKey);
  }

  if (table.unique) {
    create = create.addUniqueConstraint(`${name}Unique`, table.unique);
  }

  await create.execute();

  for (const columns of table.indexes) {
    await db.schema
      .createIndex([name, "by", ...columns].join("_"))
      .on(name)
      .columns(columns)
      .execute();
  }
}

export function createTables(tables: Record<string, Table>): Migration {
  return async (db, types) => {
    for (const [name, table] of Object.entries(tables)) {
      await createTable(db, types, name, table);
    }
  };
}

import { CamelCasePlugin, type DatabaseConnection, DummyDriver, Kysely } from "kysely";
import type { Backend, Execute } from "./backends/backend.js";
import { type Db, POSTGRES_SCHEMA, type Schema } from "./schema.js";
import { fromStored, toStored } from "./values.js";

const camelCase = new CamelCasePlugin();

/** Connections and transactions belong to the backend, so Kysely only hands over its queries. */
class ForwardingDriver extends DummyDriver {
  constructor(private readonly execute: Execute) {
    super();
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    return {
      executeQuery: async ({ sql, parameters }) => {
        const { rows, changes } = await this.execute(sql, parameters.map(toStored));

        return { rows: rows.map(fromStored) as never[], numAffectedRows: BigInt(changes) };
      },

      streamQuery() {
        throw new Error("The store does not stream queries.");
      },
    };
  }
}

export function createQueryBuilder({ kind, dialect }: Backend, execute: Execute): Db {
  const db = new Kysely<Schema>({
    dialect: { ...dialect, createDriver: () => new ForwardingDriver(execute) },
    plugins: [camelCase],
  });

  return kind === "postgres" ? db.withSchema(POSTGRES_SCHEMA) : db;
}

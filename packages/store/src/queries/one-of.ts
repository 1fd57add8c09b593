import { type Expression, type SqlBool, sql } from "kysely";

/** Without a list any value passes, and with an empty one none does. */
export function oneOf(column: string, values: readonly string[] | undefined): Expression<SqlBool> {
  return values?.length ? sql`${sql.ref(column)} in (${sql.join(values)})` : sql.lit(!values);
}

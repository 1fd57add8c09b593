import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { scratchDatabase } from "@watch/testing/servers";
import Database from "libsql";
import { onTestFinished } from "vitest";

export const PASSWORD = "plum-otter-4471";

const SCHEMA = `
  CREATE TABLE users (id INTEGER, name TEXT, password TEXT);
  INSERT INTO users VALUES (1, 'Zoë', 'fern-lynx-2210'), (2, 'O''Hara', NULL)`;

/** The statements in the manual, so that the account which it recommends is the one tested. */
function accountStatements(engine, name) {
  const manual = readFileSync(new URL("../../../../docs/outside.md", import.meta.url), "utf8");
  const heading = engine === "postgres" ? "-- PostgreSQL" : "-- MySQL";

  return manual
    .slice(manual.indexOf(heading))
    .split("```")[0]
    .replaceAll(/\b(watch|shop)\b/g, name)
    .replace("choose-a-password", PASSWORD);
}

/** A database with a `users` table, a fitting account at `url` and an owner's `query`. */
export async function shopDatabase(engine) {
  if (engine === "sqlite") {
    const dir = scratchDir();
    const database = new Database(join(dir, "shop #1.db"));

    database.exec(SCHEMA);
    onTestFinished(() => database.close());

    return {
      dir,
      url: `sqlite://${dir}/shop #1.db`,
      query: async (sql) => database.prepare(sql).all(),
    };
  }

  const { name, url: adminUrl, query } = await scratchDatabase(engine);
  const url = Object.assign(new URL(adminUrl), { username: name, password: PASSWORD }).href;
  const account = engine === "postgres" ? name : `'${name}'@'localhost'`;

  await query(SCHEMA);
  await query(accountStatements(engine, name));

  onTestFinished(async () => {
    await query(
      engine === "postgres" ? `DROP OWNED BY ${name}; DROP ROLE ${name}` : `DROP USER ${account}`,
    );
  });

  return { name, url, adminUrl, account, query };
}

import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { scratchDir } from "@watch/testing/scratch";
import { describeWithServer } from "@watch/testing/servers";
import { describe, expect, it, onTestFinished } from "vitest";
import { readMysqlUrl } from "../src/sql/mysql-url.js";
import { createCaller } from "./support/caller.js";
import { PASSWORD, shopDatabase } from "./support/databases.js";

const FRAMEWORK_SCHEMES = {
  postgres: ["postgis", "pgsql", "postgresql+psycopg2"],
  mysql: ["trilogy", "mysql+pymysql"],
  sqlite: ["sqlite+aiosqlite"],
};

function connect(database, { signal, ...options } = {}) {
  const caller = createCaller({ databases: { shop: database }, ...options }, signal);

  return { ...caller, sql: (...args) => caller.call("sql", "shop", ...args) };
}

/** What every engine has to do alike. */
function behavesAsADatabase(engine, { placeholders, endless, manyRows, repeat }) {
  async function setUp(options) {
    const shop = await shopDatabase(engine);

    return { ...shop, ...connect({ url: shop.url }, options) };
  }

  it("returns masked rows by column name", async () => {
    const { sql, looks } = await setUp();

    expect(await sql("-- who?\n/* all */ SELECT *, id FROM users ORDER BY 1;")).toEqual({
      columns: ["id", "name", "password", "id_2"],
      rows: [
        { id: 1, name: "Zoë", password: "[masked]", id_2: 1 },
        { id: 2, name: "O'Hara", password: null, id_2: 2 },
      ],
      truncated: false,
    });
    expect(await sql("SELECT id FROM users WHERE id = 0")).toMatchObject({
      columns: ["id"],
      rows: [],
    });
    expect(looks[0]).toEqual({ source: "sql:shop" });
  });

  it.each(FRAMEWORK_SCHEMES[engine])("takes a URL that starts %s", async (scheme) => {
    const { url } = await shopDatabase(engine);
    const { sql } = connect({ url: url.replace(/^\w+/, scheme) });

    expect((await sql("SELECT count(*) AS n FROM users")).rows).toEqual([{ n: 2 }]);
  });

  it("gives counts and decimals as numbers, and loses no digit", async () => {
    const { sql } = await setUp();
    const { rows } = await sql(
      "SELECT count(*) AS n, avg(id) AS mean, 9007199254740993 AS big FROM users",
    );

    expect(rows).toEqual([{ n: 2, mean: 1.5, big: "9007199254740993" }]);
  });

  it("binds params, which stay data", async () => {
    const { sql } = await setUp();
    const [name, flag, limit] = placeholders;
    const query = `SELECT id FROM users WHERE name = ${name} AND ${flag} LIMIT ${limit}`;

    expect((await sql(query, ["O'Hara", true, 5])).rows).toEqual([{ id: 2 }]);
    expect((await sql(query, ["' OR ''='", true, 5])).rows).toEqual([]);
  });

  it("changes nothing, even with an account that could", async () => {
    const { url, adminUrl, query } = await setUp();
    const options = adminUrl ? `${adminUrl}?multipleStatements=true` : url;
    const { sql, looks } = connect({ url: options, allowPrivileged: true });

    for (const statement of [
      "DELETE FROM users",
      "DROP TABLE users",
      "/* /* */ SELECT 1 */ DROP TABLE users",
      "SELECT 1; DELETE FROM users",
      "SELECT 1; COMMIT; DROP TABLE users",
      "WITH gone AS (DELETE FROM users RETURNING id) SELECT * FROM gone",
      "WITH one AS (SELECT 1) DELETE FROM users RETURNING id",
      "WITH one AS (SELECT 1) DELETE FROM users",
      "EXPLAIN ANALYZE DELETE FROM users",
    ]) {
      await expect(sql(statement), statement).rejects.toMatchObject({
        code: expect.stringMatching(/denied|bad_argument/),
      });
    }

    expect(await query("SELECT id FROM users")).toHaveLength(2);
    expect(looks).toEqual([]);
  });

  it("calls a wrong statement no look", async () => {
    const { sql, looks } = await setUp();

    await expect(sql("SELECT * FROM userz")).rejects.toThrow(/userz.*Correct the statement/);
    await expect(sql(`SELECT ${placeholders[0]}`, ["a", "b"])).rejects.toThrow("its params");
    await expect(sql(`SELECT ${placeholders[0]}, ${placeholders[1]}`, ["a"])).rejects.toThrow(
      "its params",
    );
    expect(looks).toEqual([]);
  });

  it("stops at the row cap", async () => {
    const { rows, truncated } = await (await setUp()).sql(manyRows);

    expect([rows.length, truncated]).toEqual([1000, true]);
  });

  it("is not truncated at exactly the row cap", async () => {
    const { sql } = await setUp({ limits: { sqlRows: 2 } });

    expect((await sql("SELECT id FROM users")).truncated).toBe(false);
  });

  it("keeps whole rows within the byte cap", async () => {
    const { sql } = await setUp({ limits: { sqlBytes: 1500 } });
    const { rows, truncated } = await sql(`SELECT ${repeat(1000)} AS text FROM users`);

    expect([rows.length, truncated]).toEqual([1, true]);
    await expect(sql(`SELECT ${repeat(10_000_000)} AS text`)).rejects.toThrow("substr()");
  });

  it("counts a timeout as a failed look", async () => {
    const { sql, looks } = await setUp({ limits: { sqlTimeoutMs: 500 } });

    await expect(sql(endless)).rejects.toThrow("Try one cheaper query");
    expect(looks).toEqual([{ source: "sql:shop", failure: expect.stringContaining("time") }]);
  });

  it("stops when its run does", async () => {
    const { url } = await shopDatabase(engine);
    const signal = AbortSignal.timeout(300);
    const { sql, looks } = connect({ url }, { signal, limits: { sqlTimeoutMs: 2000 } });

    await expect(sql(endless)).rejects.toMatchObject({ name: "TimeoutError" });
    expect(looks).toEqual([]);
  });
}

function guardsItsAccount(engine, grants) {
  it("refuses an administrator unless the owner opts in", async () => {
    const { adminUrl } = await shopDatabase(engine);

    await expect(connect({ url: adminUrl }).sql("SELECT 1")).rejects.toThrow("allow_privileged");
    expect(
      (await connect({ url: adminUrl, allowPrivileged: true }).sql("SELECT 1")).rows,
    ).toHaveLength(1);
  });

  it.each(grants)("refuses an account after %s", async (grant) => {
    const { url, account, query } = await shopDatabase(engine);

    await query(grant.replaceAll("ACCOUNT", account));
    await expect(connect({ url }).sql("SELECT 1")).rejects.toThrow("read server files");
  });

  it("counts a missing database as a failed look", async () => {
    const { sql, looks } = connect({ url: `${(await shopDatabase(engine)).url}_gone` });

    await expect(sql("SELECT 1")).rejects.toMatchObject({ code: "unreadable" });
    expect(looks[0].failure).toContain("_gone");
  });

  it("hides its own password in an error that repeats it", async () => {
    const { sql } = connect({ url: (await shopDatabase(engine)).url });
    const quote = engine === "postgres" ? '"' : "`";

    await expect(sql(`SELECT ${quote}${PASSWORD}${quote}`)).rejects.toThrow("[masked]");
  });
}

describeWithServer("postgres", "sql on PostgreSQL", () => {
  behavesAsADatabase("postgres", {
    placeholders: ["$1", "$2", "$3"],
    endless: "SELECT pg_sleep(600)",
    manyRows: "SELECT generate_series(1, 1e12)",
    repeat: (count) => `repeat('-', ${count})`,
  });

  guardsItsAccount("postgres", [
    "GRANT pg_read_server_files TO ACCOUNT",
    "ALTER ROLE ACCOUNT NOINHERIT; GRANT pg_execute_server_program TO ACCOUNT",
    "GRANT EXECUTE ON FUNCTION pg_read_file(text) TO ACCOUNT",
  ]);

  it("gives times as the server wrote them, and JSON as masked data", async () => {
    const { sql } = connect({ url: (await shopDatabase("postgres")).url });
    const { rows } = await sql(`SELECT date '2026-03-01' AS day, interval '90 min' AS took,
      'abc'::bytea AS raw, '{"api_key": "fern-lynx-2210", "n": [1]}'::jsonb AS doc`);

    expect(rows).toEqual([
      {
        day: "2026-03-01",
        took: "01:30:00",
        raw: "[binary, 3 bytes]",
        doc: { api_key: "[masked]", n: [1] },
      },
    ]);
    await expect(sql("SELECT pg_cancel_backend(pg_backend_pid())")).rejects.toThrow("not allowed");
  });
});

describeWithServer("mysql", "sql on MySQL", () => {
  const digits = "(SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4)";
  const product = (length) =>
    Array.from({ length }, (_, index) => `${digits} t${index}`).join(", ");

  behavesAsADatabase("mysql", {
    placeholders: ["?", "?", "?"],
    endless: `SELECT count(*) FROM ${product(20)}`,
    manyRows: `SELECT 1 FROM ${product(8)}`,
    repeat: (count) => `repeat('-', ${count})`,
  });

  guardsItsAccount("mysql", [
    "GRANT FILE ON *.* TO ACCOUNT",
    "GRANT PROCESS, FILE, SHOW VIEW ON *.* TO ACCOUNT",
  ]);

  it("accepts an application's account, which owns one database", async () => {
    const { url, name, account, query } = await shopDatabase("mysql");

    await query(`GRANT ALL ON ${name}.* TO ${account}; GRANT PROCESS ON *.* TO ${account}`);

    expect((await connect({ url }).sql("SHOW TABLES")).rows).toHaveLength(1);
  });

  it("writes no file and runs no comment, whatever the account", async () => {
    const path = join(scratchDir(), "out");
    const { sql } = connect({ url: (await shopDatabase("mysql")).adminUrl, allowPrivileged: true });

    await expect(sql(`SELECT 1 INTO/**/OUTFILE '${path}'`)).rejects.toThrow("not allowed");
    await expect(sql("SELECT 1 /*!50000 , 2 */")).rejects.toThrow("not allowed");
  });
});

it.each([
  ["127.0.0.1/shop", { isTlsOptional: true, allowPublicKeyRetrieval: true }],
  ["127.0.0.1.db.test/shop", { allowPublicKeyRetrieval: false }],
  ["db.test/shop?ssl-mode=REQUIRED", { ssl: { rejectUnauthorized: false } }],
  ["db.test/shop?ssl-mode=VERIFY_CA", { ssl: { rejectUnauthorized: true, verifyIdentity: false } }],
  ["db.test/shop?ssl=true", { ssl: { rejectUnauthorized: true, verifyIdentity: true } }],
])("reads the connection's security from mysql://%s", (rest, options) => {
  expect(readMysqlUrl(`mysql://${rest}`)).toMatchObject(options);
});

describe("sql on SQLite", () => {
  const counting = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

  behavesAsADatabase("sqlite", {
    placeholders: ["?", "?", "?"],
    endless: `${counting} SELECT count(*) FROM n`,
    manyRows: `${counting} SELECT i FROM n`,
    repeat: (count) => `printf('%.*c', ${count}, '-')`,
  });

  it("touches no other file", async () => {
    const { url, dir } = await shopDatabase("sqlite");
    const { sql } = connect({ url });

    for (const statement of [
      `VACUUM INTO '${dir}/copy'`,
      `ATTACH '${dir}/copy' AS copy`,
      `SELECT "WriteFile"('${dir}/copy', 'x')`,
      `SELECT * FROM 'fsdir'('${dir}')`,
    ]) {
      await expect(sql(statement), statement).rejects.toMatchObject({ code: "denied" });
    }

    expect(readdirSync(dir)).toEqual(["shop #1.db"]);
  });

  it("refuses every function that the bundled SQLite marks as having side effects", async () => {
    const { sql } = connect({ url: (await shopDatabase("sqlite")).url });
    const { rows } = await sql("SELECT name FROM pragma_function_list WHERE flags & 0x80000");

    expect(rows).toContainEqual({ name: "writefile" });

    for (const { name } of rows) {
      await expect(sql(`SELECT ${name}()`), name).rejects.toThrow("not allowed");
    }
  });

  it.each([
    "shop #1.db",
    "sqlite:shop #1.db",
    "sqlite:///shop #1.db",
    "file:./shop #1.db?connection_limit=1",
  ])("finds %s in the application's folder", async (url) => {
    const { dir } = await shopDatabase("sqlite");
    const { rows } = await connect({ url }, { readRoot: dir }).sql(
      "SELECT ';x' AS a, x'00ff' AS b; -- end",
    );

    expect(rows).toEqual([{ a: ";x", b: "[binary, 2 bytes]" }]);
  });

  it("sees what an application has only just written to its write-ahead log", async () => {
    const { url, query } = await shopDatabase("sqlite");

    await query("PRAGMA journal_mode = WAL");
    await query("INSERT INTO users (id) VALUES (3) RETURNING id");

    expect((await connect({ url }).sql("SELECT max(id) AS id FROM users")).rows).toEqual([
      { id: 3 },
    ]);
  });

  it("counts a missing or broken file as a failed look, and makes none", async () => {
    const dir = scratchDir();
    const { sql, looks } = connect({ url: join(dir, "shop.db") });

    await expect(sql("SELECT 1")).rejects.toThrow("no such file");
    expect(readdirSync(dir)).toEqual([]);

    writeFileSync(join(dir, "shop.db"), "text ".repeat(100));
    await expect(sql("SELECT * FROM users")).rejects.toThrow("not a database");
    expect(looks.filter(({ failure }) => failure)).toHaveLength(2);
  });
});

describe("sql without a working server", () => {
  it("is absent with no database, and otherwise lists names without URLs", async () => {
    const { capabilities, call } = connect({ url: `postgres://shop:${PASSWORD}@db.test/shop` });
    const sqlOf = (all) => all.find(({ name }) => name === "sql");

    expect(sqlOf(createCaller({}).capabilities)).toBeUndefined();
    expect(sqlOf(capabilities).description).toMatch(/name: shop \(postgres, params \$1\)$/);
    await expect(call("sql", "constructor", "SELECT 1")).rejects.toThrow("Use: shop");
  });

  it.each([
    ["postgres", "hangs up", (socket) => socket.destroy()],
    ["postgres", "says nothing", (socket) => socket.resume()],
    ["mysql", "hangs up", (socket) => socket.destroy()],
    ["mysql", "says nothing", (socket) => socket.resume()],
    ["oracle", "is of an unknown kind", (socket) => socket.destroy()],
  ])("counts a failed look when %s %s", async (scheme, _how, onSocket) => {
    const server = createServer(onSocket).listen(0, "127.0.0.1");

    await once(server, "listening");
    onTestFinished(() => server.close());

    const url = `${scheme}://shop:${PASSWORD}@127.0.0.1:${server.address().port}/shop`;
    const { sql, looks } = connect({ url }, { limits: { sqlTimeoutMs: 1 } });

    await expect(sql("SELECT 1")).rejects.toMatchObject({ code: "unreadable" });
    expect(looks).toEqual([{ source: "sql:shop", failure: expect.not.stringContaining(PASSWORD) }]);
  });
});

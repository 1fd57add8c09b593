import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Pool } from "@watch/postgres";
import {
  type OwnServer,
  runAsServer,
  serverDir,
  startMariaDb,
  startPostgres,
} from "@watch/testing/own-servers";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createCaller } from "./support/caller.js";

const dir = serverDir();
const file = (name) => join(dir, name);

/** A private authority, a stranger, and a server whose certificate is for 127.0.0.1 alone. */
beforeAll(async () => {
  const signed = "-CA ca -CAkey ca.key -addext subjectAltName=IP:127.0.0.1";

  for (const [name, more] of [["ca"], ["stranger"], ["server", signed]]) {
    const command = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${name} -keyout ${name}.key -out ${name} ${more ?? ""}`;

    await runAsServer(dir, "openssl", command.trim().split(" "));
  }
});

afterAll(() => rmSync(dir, { recursive: true }));

async function ask(url, query) {
  const { call } = createCaller({ databases: { shop: { url, allowPrivileged: true } } });

  return (await call("sql", "shop", query)).rows[0];
}

const urlOf = ({ url }, query, host = "127.0.0.1") =>
  `${url.replace("127.0.0.1", host)}?${query.replace(/@(\w+)/, (_, name) => file(name))}`;

describe("PostgreSQL", () => {
  const IS_ENCRYPTED = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
  let secure: OwnServer;
  let plain: OwnServer;

  async function throughPool(url) {
    const pool = new Pool(url, {});

    onTestFinished(() => pool.end());

    return (await Promise.all([pool.query(IS_ENCRYPTED), pool.query(IS_ENCRYPTED)]))[1].rows[0];
  }

  beforeAll(async () => {
    const rules = ["hostssl template1 all all reject", "hostnossl template1 all all trust"];

    writeFileSync(file("hba"), [...rules, "hostssl postgres all all trust"].join("\n"));
    plain = await startPostgres();
    secure = await startPostgres([
      ...["ssl=on", `hba_file=${file("hba")}`],
      ...[`ssl_cert_file=${file("server")}`, `ssl_key_file=${file("server.key")}`],
    ]);
  });

  afterAll(() => Promise.all([secure?.stop(), plain?.stop()]));

  describe.each([
    ["sql", (url) => ask(url, IS_ENCRYPTED)],
    ["the pool of the store and the fleet", throughPool],
  ])("through %s", (_name, connect) => {
    it.each([
      [""],
      ["sslmode=allow"],
      ["sslmode=prefer"],
      ["sslmode=require"],
      ["sslmode=verify-ca&sslrootcert=@ca", "localhost"],
      ["sslmode=verify-full&sslrootcert=@ca"],
    ])("is encrypted with a private authority and ?%s", async (query, host) => {
      expect(await connect(urlOf(secure, query, host))).toEqual({ ssl: true });
    });

    it.each([
      ["sslmode=disable", "no encryption"],
      ["sslmode=verify-full", "certificate"],
      ["sslmode=require&sslrootcert=@stranger", "certificate"],
      ["sslmode=verify-full&sslrootcert=@ca", "does not match", "localhost"],
      ["sslmode=verify-ca&sslrootcert=@missing", "no such file"],
      ["sslmode=required", "sslmode must be"],
    ])("refuses ?%s", async (query, reason, host) => {
      await expect(connect(urlOf(secure, query, host))).rejects.toThrow(reason);
    });

    it("does without TLS only where it is merely preferred", async () => {
      expect(await connect(plain.url)).toEqual({ ssl: false });
      expect(await connect(secure.url.replace(/postgres$/, "template1"))).toEqual({ ssl: false });
      await expect(connect(urlOf(plain, "sslmode=require"))).rejects.toThrow("not support SSL");
    });
  });
});

describe("MySQL", () => {
  const cipherAt = async (url) => (await ask(url, "SHOW STATUS LIKE 'Ssl_cipher'")).Value;
  let secure: OwnServer;
  let plain: OwnServer;

  beforeAll(async () => {
    plain = await startMariaDb(["--skip-ssl"]);
    secure = await startMariaDb([
      `--ssl-cert=${file("server")}`,
      `--ssl-key=${file("server.key")}`,
    ]);
  }, 180_000);

  afterAll(() => Promise.all([secure?.stop(), plain?.stop()]));

  it.each([
    [""],
    ["ssl-mode=PREFERRED"],
    ["sslMode=REQUIRED"],
    ["ssl-ca=@ca", "localhost"],
    ["ssl_mode=verify_identity&ssl_ca=@ca"],
  ])("is encrypted with a private authority and ?%s", async (query, host) => {
    expect(await cipherAt(urlOf(secure, query, host))).toMatch(/AES|CHACHA/);
  });

  it.each([
    ["ssl_mode=verify_identity", "certificate"],
    ["ssl-ca=@stranger", "certificate"],
    ["ssl-mode=VERIFY_IDENTITY&ssl-ca=@ca", "does not match", "localhost"],
  ])("refuses ?%s", async (query, reason, host) => {
    await expect(cipherAt(urlOf(secure, query, host))).rejects.toThrow(reason);
  });

  it("does without TLS when told to, or where it is merely preferred, in one connection", async () => {
    expect(await cipherAt(urlOf(secure, "ssl-mode=DISABLED"))).toBe("");
    expect(await cipherAt(plain.url)).toBe("");
    expect((await ask(plain.url, "SHOW GLOBAL STATUS LIKE 'Aborted_connects'")).Value).toBe("0");
    await expect(cipherAt(urlOf(plain, "sslMode=REQUIRED"))).rejects.toThrow("secure connection");
  });
});

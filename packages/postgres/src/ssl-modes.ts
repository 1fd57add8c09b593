import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";

export type Ssl = ConnectionOptions | false;

export interface Target {
  /** The URL, less its TLS settings, to which `pg` gives other meanings. */
  connectionString: string;
  /** What to try first, and what to try if the server refuses that. */
  attempts: readonly [first: Ssl, second?: Ssl];
}

const TLS_SETTINGS = ["ssl", "sslmode", "sslrootcert", "sslcert", "sslkey", "sslpassword"];

/** How `ssl=` and node-postgres spell the modes. */
const ALIASES = new Map([
  ...["true", "1", "no-verify"].map((alias) => [alias, "require"] as const),
  ...["false", "0"].map((alias) => [alias, "disable"] as const),
]);

/** A file that is named must exist. One that is not may be in `~/.postgresql`. */
function readPem(named: string | undefined, usualName: string): string | undefined {
  const usual = join(homedir(), ".postgresql", usualName);
  const path = named ?? (existsSync(usual) ? usual : undefined);

  return path && readFileSync(path, "utf8");
}

function attemptsFor(setting: (name: string) => string | undefined): Target["attempts"] {
  const trustsSystem = setting("sslrootcert") === "system";
  const written = setting("sslmode") ?? setting("ssl") ?? (trustsSystem ? "verify-full" : "prefer");
  const mode = ALIASES.get(written) ?? written;

  if (mode === "disable") {
    return [false];
  }

  const encrypted = {
    ca: trustsSystem ? undefined : readPem(setting("sslrootcert"), "root.crt"),
    cert: readPem(setting("sslcert"), "postgresql.crt"),
    key: readPem(setting("sslkey"), "postgresql.key"),
    passphrase: setting("sslpassword"),
    rejectUnauthorized: false,
  };
  const verified = { ...encrypted, rejectUnauthorized: true };

  // Anyone can get a certificate from a public authority, so there the name has to match.
  const signed = encrypted.ca ? { ...verified, checkServerIdentity: () => undefined } : verified;

  switch (mode) {
    case "allow":
      return [false, encrypted];
    case "prefer":
      return [encrypted, false];
    case "require":
      return [encrypted.ca || trustsSystem ? signed : encrypted];
    case "verify-ca":
      return [signed];
    case "verify-full":
      return [verified];
    default:
      throw new Error("sslmode must be disable, allow, prefer, require, verify-ca or verify-full");
  }
}

/** Reads TLS settings as libpq does: from the URL, else from `PGSSLMODE` and its like. */
export function readTarget(url: string): Target {
  const [, address = "", query = ""] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const given = new URLSearchParams(query);
  const others = query
    .split("&")
    .filter((pair) => ![...TLS_SETTINGS, "uselibpqcompat", ""].includes(pair.replace(/=.*/s, "")));

  const connectionString = others.length > 0 ? `${address}?${others.join("&")}` : address;
  const isSocket = given.get("host")?.startsWith("/") || /[/@]%2F/i.test(address);

  const setting = (name: string): string | undefined =>
    given.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;

  return { connectionString, attempts: isSocket ? [false] : attemptsFor(setting) };
}

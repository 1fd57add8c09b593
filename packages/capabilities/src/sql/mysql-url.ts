import { readFileSync } from "node:fs";
import type { ConnectionOptions, SslOptions } from "mysql2";

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** The names that clients give to the mode. The first that is present decides. */
const MODE_SETTINGS = ["sslmode", "sslaccept", "ssl", "tls"];

type Settings = Readonly<Record<string, string | undefined>>;

export interface MysqlTarget extends ConnectionOptions {
  /** Whether to go on in plain text with a server that offers no TLS. */
  isTlsOptional: boolean;
}

/** `ssl-mode`, `ssl_mode` and `sslMode` are one name, and so are the spellings of a mode. */
function simplify(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, "");
}

function modeOf(settings: Settings, hasAuthority: boolean): string {
  const isOn = (name: string): boolean => /^(?:true|1|yes|on)$/i.test(settings[name] ?? "");
  const written = MODE_SETTINGS.map((name) => settings[name]).find(Boolean);

  if (written) {
    return simplify(written);
  }

  if (isOn("sslverifyidentity")) {
    return "verifyidentity";
  }

  if (hasAuthority || isOn("sslverifycert") || isOn("verifyservercertificate")) {
    return "verifyca";
  }

  return isOn("usessl") || isOn("requiressl") ? "required" : "preferred";
}

/** The modes mean what they do to MySQL's own client. An unknown one gets the strictest. */
function tlsFor(settings: Settings): { ssl?: SslOptions; isTlsOptional?: boolean } {
  if (settings.ssl?.startsWith("{")) {
    return { ssl: JSON.parse(settings.ssl) };
  }

  // Prisma calls the authority's file `sslcert`.
  const { sslkey, sslcert, sslca = sslkey ? undefined : sslcert } = settings;
  const mode = modeOf(settings, Boolean(sslca));
  const isTlsOptional = /^prefer(?:red)?$/.test(mode);

  if (/^(?:disabled?|false|0)$/.test(mode) || (isTlsOptional && socketOf(settings))) {
    return {};
  }

  const [ca, cert, key] = [sslca, sslkey && sslcert, sslkey].map((path) =>
    path ? readFileSync(path, "utf8") : undefined,
  );

  if (isTlsOptional || /^(?:required?|acceptinvalidcerts|skipverify)$/.test(mode)) {
    return { ssl: { cert, key, rejectUnauthorized: false }, isTlsOptional };
  }

  return { ssl: { ca, cert, key, rejectUnauthorized: true, verifyIdentity: mode !== "verifyca" } };
}

function socketOf(settings: Settings): string | undefined {
  return settings.socket ?? settings.socketpath ?? settings.unixsocket;
}

/** Left to itself, the driver takes any option from a URL, several statements at once among them. */
export function readMysqlUrl(text: string): MysqlTarget {
  const url = new URL(text);
  const settings = Object.fromEntries(
    [...url.searchParams].map(([name, value]) => [simplify(name), value]),
  );
  const { ssl, isTlsOptional = false } = tlsFor(settings);

  url.search = "";

  return {
    uri: url.href,
    socketPath: socketOf(settings),
    ssl,
    isTlsOptional,
    // MySQL 8 needs this to log in without TLS. It is safe only where nobody can be in between.
    allowPublicKeyRetrieval:
      LOOPBACK_HOST.test(url.hostname) || settings.allowpublickeyretrieval === "true",
  };
}

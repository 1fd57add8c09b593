import type { ConnectionOptions, SslOptions } from "mysql2";

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** The modes mean what they do to MySQL's own client. An unknown one gets the strictest. */
function tlsFor(mode = "disabled"): SslOptions | undefined {
  if (mode.startsWith("{")) {
    return JSON.parse(mode);
  }

  if (/^(?:disabled?|prefer(?:red)?|false)$/i.test(mode)) {
    return undefined;
  }

  if (/^(?:required?|accept_invalid_certs)$/i.test(mode)) {
    return { rejectUnauthorized: false };
  }

  return { rejectUnauthorized: true, verifyIdentity: !/^verify.ca$/i.test(mode) };
}

/** Left to itself, the driver takes any option from a URL, several statements at once among them. */
export function readMysqlUrl(text: string): ConnectionOptions {
  const url = new URL(text);
  const settings = Object.fromEntries(url.searchParams);

  url.search = "";

  return {
    uri: url.href,
    socketPath: settings.socket ?? settings.socketPath,
    ssl: tlsFor(settings.ssl ?? settings["ssl-mode"] ?? settings.sslmode ?? settings.sslaccept),
    // MySQL 8 needs this to log in without TLS. It is safe only where nobody can be in between.
    allowPublicKeyRetrieval:
      LOOPBACK_HOST.test(url.hostname) || settings.allowPublicKeyRetrieval === "true",
  };
}

import { once } from "node:events";
import { type IncomingMessage, type OutgoingHttpHeaders, request } from "node:http";
import net, { type Socket } from "node:net";
import tls from "node:tls";
import { type Certificate, chainOf } from "./certificate.js";

/** Node moves on to the next address after 250 ms, which makes a distant site look down. */
const ATTEMPT_TIMEOUT_MS = 2500;

/** As much as browsers take. */
const MAX_HEADER_BYTES = 256 * 1024;

export interface PinnedRequest {
  /** The only addresses that it may connect to. It looks up no name of its own. */
  addresses: readonly string[];
  headers: OutgoingHttpHeaders;
  /** Ends the connection at any stage. It is the only deadline. */
  signal: AbortSignal;
  /** Told of each certificate in the server's chain, trusted or not. */
  onCertificate(certificate: Certificate): void;
}

/** Without the brackets of an IPv6 address. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

function connect(url: URL, addresses: readonly string[]): Socket {
  const host = hostOf(url);
  const answers = addresses.map((address) => ({ address, family: net.isIP(address) }));
  const isSecure = url.protocol === "https:";

  const options: net.TcpNetConnectOpts = {
    host,
    port: Number(url.port || (isSecure ? 443 : 80)),
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ATTEMPT_TIMEOUT_MS,
    lookup: (_hostname, _options, callback) => process.nextTick(callback, null, answers),
  };

  if (!isSecure) {
    return net.connect(options);
  }

  return tls.connect({
    ...options,
    servername: net.isIP(host) ? undefined : host,
    // Refused by the caller, before a byte is sent, so that an expired certificate can still be read.
    rejectUnauthorized: false,
  });
}

/** Sends a GET on a connection of its own, which lasts until `read` has ended. */
export async function pinnedGet<Answer>(
  url: URL,
  { addresses, headers, signal, onCertificate }: PinnedRequest,
  read: (response: IncomingMessage) => Answer | Promise<Answer>,
): Promise<Answer> {
  signal.throwIfAborted();

  const socket = connect(url, addresses);
  const drop = (): unknown => socket.destroy(new Error("the request was given up"));

  // Whatever waits on the connection gets the error too.
  socket.on("error", () => {});
  signal.addEventListener("abort", drop);

  try {
    if (socket instanceof tls.TLSSocket) {
      await once(socket, "secureConnect");
      chainOf(socket).forEach(onCertificate);

      if (!socket.authorized) {
        throw new Error(`the certificate is not valid (${socket.authorizationError})`);
      }
    }

    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = {
        path: url.pathname + url.search,
        headers: { host: url.host, ...headers },
        createConnection: () => socket,
        maxHeaderSize: MAX_HEADER_BYTES,
        // Browsers take a stray byte in a header. Strictness guards shared connections only.
        insecureHTTPParser: true,
      };

      request(options, resolve)
        .on("error", reject)
        .on("close", () => reject(new Error("the connection closed without an answer")))
        .end();
    });

    const answer = await read(response);

    // A body that ends with its connection would otherwise pass for whole.
    signal.throwIfAborted();

    return answer;
  } catch (error) {
    const isDropped = (error as NodeJS.ErrnoException).code === "ECONNRESET";

    throw isDropped ? new Error("the connection closed before the answer was complete") : error;
  } finally {
    signal.removeEventListener("abort", drop);
    socket.destroy();
  }
}

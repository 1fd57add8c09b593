import { isIP } from "node:net";
import { TLSSocket } from "node:tls";
import { buildConnector, Client } from "undici";

/** Node moves on to the next address after 250 ms, which makes a distant site look down. */
const ATTEMPT_TIMEOUT_MS = 2500;

export interface PinnedClientOptions {
  /** The only addresses that the client may connect to. It looks up no name of its own. */
  addresses: readonly string[];
  /** Ends the connection at any stage. It is the only deadline. */
  signal: AbortSignal;
  /** Told when the server's certificate expires, in epoch milliseconds, trusted or not. */
  onCertificate(expiresAt: number): void;
}

export function createPinnedClient(
  origin: string,
  { addresses, signal, onCertificate }: PinnedClientOptions,
): Client {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));

  const connect = buildConnector({
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ATTEMPT_TIMEOUT_MS,
    lookup: (_hostname, _options, callback) => process.nextTick(callback, null, answers),
    signal,
    timeout: 0,
    // Refused below, before a byte is sent, so that an expired certificate can still be read.
    rejectUnauthorized: false,
  });

  return new Client(origin, {
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (options, callback) =>
      connect(options, (...result) => {
        const [, socket] = result;

        if (!(socket instanceof TLSSocket)) {
          return callback(...result);
        }

        onCertificate(Date.parse(socket.getPeerCertificate().valid_to));

        if (socket.authorized) {
          return callback(null, socket);
        }

        socket.destroy();
        callback(new Error(`the certificate is not valid (${socket.authorizationError})`), null);
      }),
  });
}

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer, type SMTPServerOptions } from "smtp-server";

const USER = "watch@example.com";
const PASSWORD = "smtp/pass#word";

export interface Mail extends Email {
  /** Whom the server was told to deliver it to, whatever its headers say. */
  envelopeTo: string[];
  isEncrypted: boolean;
}

export interface MailServer {
  /** With the user and the password. */
  smtpUrl: string;
  password: string;
  /** Accepted mail, parsed, oldest first. */
  mails: Mail[];
  /** The SMTP code with which each of these recipients is refused. */
  refusals: Map<string, number>;
  close(): Promise<void>;
}

/** A real SMTP server on loopback. It wants STARTTLS, with a self-signed certificate, and a login. */
export async function startMailServer(options: SMTPServerOptions = {}): Promise<MailServer> {
  const mails: Mail[] = [];
  const refusals = new Map<string, number>();

  const server = new SMTPServer({
    disableReverseLookup: true,
    closeTimeout: 100,
    logger: false,

    onAuth({ username, password }, _, done) {
      const isKnown = username === USER && password === PASSWORD;

      done(isKnown ? null : new Error(`Wrong password ${password}`), { user: username });
    },

    onRcptTo({ address }, _, done) {
      const responseCode = refusals.get(address);

      done(responseCode ? Object.assign(new Error("Not for you"), { responseCode }) : null);
    },

    async onData(stream, { envelope, secure }, done) {
      const mail = await PostalMime.parse(await buffer(stream));
      const envelopeTo = envelope.rcptTo.map(({ address }) => address);

      mails.push({ ...mail, envelopeTo, isEncrypted: secure });
      done();
    },

    ...options,
  });

  // A client that hangs up is no fault of the server's.
  server.on("error", () => {});

  const listener = server.listen(0, "127.0.0.1");

  await once(listener, "listening");

  const { port } = listener.address() as AddressInfo;
  const login = `${encodeURIComponent(USER)}:${encodeURIComponent(PASSWORD)}`;

  return {
    smtpUrl: `${options.secure ? "smtps" : "smtp"}://${login}@127.0.0.1:${port}`,
    password: PASSWORD,
    mails,
    refusals,
    close: () => new Promise((resolve) => server.close(() => resolve())),
  };
}

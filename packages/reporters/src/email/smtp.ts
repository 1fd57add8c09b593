import { unescape as percentDecode } from "node:querystring";
import { createTransport, type SendMailOptions } from "nodemailer";
import { redact, SendError } from "../delivery/send-error.js";

const TIMEOUT_MS = 30_000;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/i;

/**
 * A password never crosses a network in the clear. A relay on this machine mostly has a
 * self-signed certificate, and nobody can stand between it and us.
 */
function transportTo(server: URL) {
  const isLocal = LOOPBACK.test(server.hostname);

  return createTransport({
    url: server.href,
    ...(isLocal ? { tls: { rejectUnauthorized: false } } : { requireTLS: server.password !== "" }),
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
    disableFileAccess: true,
    disableUrlAccess: true,
  });
}

/** SMTP's 4xx means "try later" and its 5xx "never", the other way round from HTTP. */
function toSendError(error: Error & { responseCode?: number }, server: URL): SendError {
  const [user = "", password = ""] = [server.username, server.password].map((part) =>
    percentDecode(part),
  );
  const encoded = [password, `\0${user}\0${password}`].map((login) =>
    Buffer.from(login).toString("base64"),
  );
  const detail = redact(error.message, password ? [password, ...encoded] : []);

  return error.responseCode
    ? new SendError(`The mail server refused: ${detail}`, { permanent: error.responseCode >= 500 })
    : new SendError(`The mail server could not be reached: ${detail}`);
}

/** Gives the mail's Message-ID. Throws a `SendError` unless the server accepted it. */
export async function sendMail(server: URL, mail: SendMailOptions): Promise<string> {
  try {
    return (await transportTo(server).sendMail(mail)).messageId;
  } catch (error) {
    throw toSendError(error as Error, server);
  }
}

/** Connects and logs in. A server tells what it thinks of an address only when mail is sent. */
export async function checkServer(server: URL): Promise<string[]> {
  try {
    await transportTo(server).verify();

    return [];
  } catch (error) {
    const { message, permanent } = toSendError(error as Error, server);
    const remedy = permanent
      ? "Check the user and password in the SMTP URL."
      : "Check the host and port in the SMTP URL: port 465 takes smtps://, and 587 smtp://.";

    return [`${message}. ${remedy}`];
  }
}

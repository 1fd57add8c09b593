import { shortLine } from "../text.js";

const MAX_DETAIL_CHARS = 300;

/** Shorter values are words such as "v1", which cannot be secret and would garble the message. */
const MIN_SECRET_CHARS = 4;

interface Answer {
  /** Absent when the service gave no answer. */
  status?: number;
  retryAfterMs?: number;
  /** The id that a Telegram group was given when it became a supergroup. */
  migratedTo?: number;
}

/** A refusal or an outage. It keeps no cause, since a cause holds the request's address. */
export class SendError extends Error {
  override name = "SendError";

  constructor(
    message: string,
    readonly answer: Answer = {},
  ) {
    super(message);
  }

  get permanent(): boolean {
    const { status } = this.answer;

    return status !== undefined && status < 500 && ![408, 409, 425, 429].includes(status);
  }
}

/** Makes a service's words safe to show: one short line without any of `secrets`. */
export function redact(text: string, secrets: readonly string[]): string {
  const spellings = secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .flatMap((secret) => [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)])
    .sort((a, b) => b.length - a.length);

  const clean = spellings.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text);

  return shortLine(clean, MAX_DETAIL_CHARS);
}

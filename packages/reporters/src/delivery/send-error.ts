import { shortLine } from "../text.js";

const MAX_DETAIL_CHARS = 300;

/** Shorter values are words such as "v1", which cannot be secret and would garble the message. */
const MIN_SECRET_CHARS = 4;

interface Answer {
  /** Absent when the service gave no answer. */
  status?: number;
  /** For a service whose codes are not HTTP's. */
  permanent?: boolean;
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
    const { status, permanent } = this.answer;

    return (
      permanent ?? (status !== undefined && status < 500 && ![408, 409, 425, 429].includes(status))
    );
  }
}

/** Makes a service's words safe to show: one short line without any of `secrets`. */
export function redact(text: string, secrets: readonly string[]): string {
  const patterns = secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARS)
    .sort((a, b) => b.length - a.length)
    .map((secret) => secret.replace(/[^a-z\d]/giu, anySpelling));

  const clean = patterns.reduce(
    (rest, pattern) => rest.replace(new RegExp(pattern, "giu"), "[redacted]"),
    text,
  );

  return shortLine(clean, MAX_DETAIL_CHARS);
}

/** A pattern for a character as it is, or escaped for JSON, HTML or an address. */
function anySpelling(character: string): string {
  const itself = `\\u{${character.codePointAt(0)?.toString(16)}}`;
  const percentEncoded = Buffer.from(character).toString("hex").replace(/../g, "%$&");

  return String.raw`(?:&#?\w+;|${percentEncoded}|\\u[\da-f]{4}|\\?${itself}|\+)`;
}

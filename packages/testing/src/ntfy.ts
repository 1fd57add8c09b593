import { STATUS_CODES } from "node:http";
import { demand, type FakeService, retryAfterHeader, startFakeService } from "./fake-service.js";

const TOPIC = "fake-private-topic";
const MAX_MESSAGE_BYTES = 4095;
const MAX_BODY_BYTES = 8192;
const BURST = 60;
const REFILL_MS = 5000;

export interface NtfyMessage {
  title?: string;
  text: string;
  priority: number;
}

export interface FakeNtfy extends FakeService {
  /** The topic's address. */
  url: string;
  messages: NtfyMessage[];
}

export interface FakeNtfyOptions {
  /** Required of every request, if set. */
  token?: string;
  /** The clock for the rate limit. Without one there is no limit. */
  now?(): number;
}

/** A strict ntfy server on loopback, with attachments off, that takes JSON at its root. */
export async function startFakeNtfy({ token, now }: FakeNtfyOptions = {}): Promise<FakeNtfy> {
  const messages: NtfyMessage[] = [];
  let refilledAt = Number.NEGATIVE_INFINITY;

  function takeAllowance(at: number): boolean {
    const isAllowed = refilledAt - at <= (BURST - 1) * REFILL_MS;

    refilledAt = isAllowed ? Math.max(refilledAt, at) + REFILL_MS : refilledAt;

    return isAllowed;
  }

  const { origin, ...service } = await startFakeService({
    isSend: (request) => request.httpMethod === "POST",

    answer({ path, headers, rawBody, body }) {
      demand(!token || headers.authorization === `Bearer ${token}`, "unauthorized", 401);

      if (path === "/v1/account") {
        return { status: 200, body: { username: "*" } };
      }

      const { topic, title, message: text, priority = 3 } = body as Record<string, never>;

      demand(path === "/", "page not found", 404);
      demand(topic === TOPIC, "forbidden", 403);
      demand(Buffer.byteLength(rawBody) <= MAX_BODY_BYTES, "JSON body too large", 413);
      demand(text, "message is empty");
      demand(Buffer.byteLength(text) <= MAX_MESSAGE_BYTES, "attachments not allowed");
      demand([1, 2, 3, 4, 5].includes(priority), "invalid priority parameter");

      if (now && !takeAllowance(now())) {
        return { status: 429, body: { http: 429, error: "limit reached: too many requests" } };
      }

      messages.push({ title, text, priority });

      return { status: 200, body: { event: "message", topic } };
    },

    refuse: (refusal, echo) => ({
      status: refusal.status,
      body: {
        http: refusal.status,
        error: `${refusal.description ?? STATUS_CODES[refusal.status]}${echo}`,
      },
      headers: retryAfterHeader(refusal),
    }),
  });

  return { ...service, url: `${origin}/${TOPIC}`, messages };
}

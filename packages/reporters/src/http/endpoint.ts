import { unescape as percentDecode } from "node:querystring";
import { redact, SendError } from "../delivery/send-error.js";

const TIMEOUT_MS = 30_000;
const MAX_ANSWER_BYTES = 64 * 1024;

/** Shorter parts of an address or a header are words such as "services" or "Bearer". */
const MIN_SECRET_PART_CHARS = 9;

export interface Endpoint {
  /** The only part of the address that is safe to show. */
  host: string;
  /** Throws a `SendError` unless the answer is 2xx. */
  post(body: unknown, signal?: AbortSignal): Promise<void>;
  get(): Promise<void>;
}

/** The error does not repeat the address, which is a credential. */
export function parseUrl(address: string, option: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;

  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new TypeError(`${option} must be a full address that starts with https:// or http://.`);
  }

  return url;
}

/** A JSON endpoint whose path, query, password and header values all count as secrets. */
export function createEndpoint(
  service: string,
  address: URL,
  options: { headers?: Record<string, string>; secrets?: string[] } = {},
): Endpoint {
  const headers = headersFor(service, address, options.headers ?? {});
  const secrets = [...secretsOf(address, headers), ...(options.secrets ?? [])];
  const url = address.origin + address.pathname + address.search;

  async function request(init: RequestInit, signal?: AbortSignal): Promise<void> {
    const timeout = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, {
      ...init,
      headers,
      // Following one would hand the report and the headers to another address.
      redirect: "manual",
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    }).catch((error: Error) => {
      const cause = error.cause as NodeJS.ErrnoException | undefined;
      const reason = timeout.aborted ? "timed out" : cause?.message || cause?.code || error.message;

      throw new SendError(`${service} could not be reached: ${redact(reason, secrets)}`);
    });

    const text = await startOfBody(response);
    const { status } = response;

    if (!response.ok) {
      const detail = status < 400 ? "a redirect. Set the final address." : redact(text, secrets);

      throw new SendError(`${service} answered ${status}: ${detail || "no reason given"}`, {
        status,
        retryAfterMs: retryAfterMsOf(response),
      });
    }
  }

  return {
    host: address.host,
    post: (body, signal) => request({ method: "POST", body: JSON.stringify(body) }, signal),
    get: () => request({ method: "GET" }),
  };
}

function headersFor(service: string, url: URL, given: Record<string, string>): Headers {
  const headers = new Headers({ "content-type": "application/json" });

  if (url.username || url.password) {
    const login = percentDecode(`${url.username}:${url.password}`);

    headers.set("authorization", `Basic ${Buffer.from(login).toString("base64")}`);
  }

  for (const [name, value] of Object.entries(given)) {
    try {
      headers.set(name, value);
    } catch {
      throw new TypeError(`${service}: the header "${name}" holds a character that HTTP forbids.`);
    }
  }

  return headers;
}

function secretsOf(url: URL, headers: Headers): string[] {
  const wholes = [
    url.pathname + url.search,
    url.pathname.split("/").at(-1) ?? "",
    url.password || url.username,
    ...url.searchParams.values(),
    ...[...headers].filter(([name]) => name !== "content-type").map(([, value]) => value),
  ];
  const parts = wholes
    .flatMap((whole) => whole.split(/[/?&= ]/))
    .filter((part) => part.length >= MIN_SECRET_PART_CHARS);

  return [...wholes, ...parts].flatMap((secret) => [secret, percentDecode(secret)]);
}

async function startOfBody(response: Response): Promise<string> {
  let body = Buffer.alloc(0);

  try {
    for await (const chunk of response.body ?? []) {
      body = Buffer.concat([body, chunk]);

      if (body.length > MAX_ANSWER_BYTES) {
        break;
      }
    }
  } catch {
    // The status has already decided the outcome, and half a body may end in half a secret.
    return "";
  }

  return body.toString();
}

/** `Retry-After` holds either seconds or a date. */
function retryAfterMsOf(response: Response): number | undefined {
  const value = response.headers.get("retry-after") ?? "";
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();

  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}

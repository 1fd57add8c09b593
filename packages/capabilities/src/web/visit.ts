import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { isIP } from "node:net";
import type { Dispatcher } from "undici";
import { CapabilityError } from "../capability-error.js";
import type { Surroundings } from "../options.js";
import { describeFailure } from "../secrets/masking.js";
import { checkAddresses, checkUrl } from "./guard.js";
import { createPinnedClient } from "./pinned-client.js";

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const REQUEST_HEADERS = { "user-agent": "watchd", accept: "*/*", "accept-encoding": "gzip, br" };

export type WebResponse = Dispatcher.ResponseData;

/** How far a visit got. */
interface Trail {
  url: URL;
  redirects: number;
  /** The soonest among all hops, in epoch milliseconds. */
  certificateExpiresAt?: number;
}

export type Visit<Answer> = Trail &
  ({ answer: Answer } | { failure: string; isUnknownHost: boolean });

async function resolveByDns(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

async function addressesOf(
  url: URL,
  resolve: (hostname: string) => Promise<string[]>,
  signal: AbortSignal,
): Promise<string[]> {
  const host = url.hostname.replace(/^\[|\]$/g, "");

  signal.throwIfAborted();

  // A lookup cannot be cancelled, only left behind.
  const addresses = isIP(host)
    ? [host]
    : await Promise.race([resolve(host), once(signal, "abort").then(() => [])]);

  if (addresses.length === 0) {
    throw Object.assign(new Error(`${host} has no address`), { code: "ENOTFOUND" });
  }

  return addresses;
}

function redirectOf({ statusCode, headers: { location } }: WebResponse): string | undefined {
  return REDIRECT_STATUSES.has(statusCode) && typeof location === "string" ? location : undefined;
}

/**
 * GETs a URL, guarding every hop, and lets `read` take the last response. One deadline covers it
 * all, the body included. A guard's refusal is thrown; the site's failure is returned.
 */
export async function visit<Answer>(
  start: URL,
  { fetch: options = {}, mask, limits }: Surroundings,
  callerSignal: AbortSignal,
  read: (response: WebResponse) => Answer | Promise<Answer>,
): Promise<Visit<Answer>> {
  const deadline = AbortSignal.timeout(limits.webTimeoutMs);
  const trail: Trail = { url: start, redirects: 0 };

  function onCertificate(expiresAt: number): void {
    trail.certificateExpiresAt = Math.min(expiresAt, trail.certificateExpiresAt ?? expiresAt);
  }

  async function follow(url: URL): Promise<Answer> {
    const signal = AbortSignal.any([callerSignal, deadline]);
    const addresses = await addressesOf(url, options.resolve ?? resolveByDns, signal);

    checkAddresses(url, addresses, options);

    const client = createPinnedClient(url.origin, { addresses, signal, onCertificate });
    const path = url.pathname + url.search;
    let location: string | undefined;

    try {
      const response = await client.request({
        method: "GET",
        path,
        headers: REQUEST_HEADERS,
        signal,
      });

      // Leaving a body unread makes it emit an error.
      response.body.on("error", () => {});
      location = redirectOf(response);

      if (location === undefined) {
        return await read(response);
      }
    } finally {
      await client.destroy();
    }

    if (trail.redirects === MAX_REDIRECTS) {
      throw new Error(`more than ${MAX_REDIRECTS} redirects`);
    }

    trail.redirects += 1;
    trail.url = checkUrl(new URL(location, url).href, mask, options);

    return follow(trail.url);
  }

  try {
    const answer = await follow(start);

    return { ...trail, answer };
  } catch (error) {
    callerSignal.throwIfAborted();

    if (error instanceof CapabilityError) {
      const prefix = trail.redirects > 0 ? "after a redirect: " : "";

      throw new CapabilityError(error.code, mask.apply(prefix + error.message));
    }

    if (deadline.aborted) {
      const failure = `timed out after ${limits.webTimeoutMs / 1000} s`;

      return { ...trail, failure, isUnknownHost: false };
    }

    const isUnknownHost = (error as NodeJS.ErrnoException).code === "ENOTFOUND";

    return { ...trail, failure: describeFailure(error, mask), isUnknownHost };
  }
}

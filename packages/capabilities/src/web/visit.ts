import { lookup } from "node:dns/promises";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import type { CookieJar } from "tough-cookie";
import { CapabilityError } from "../capability-error.js";
import type { Surroundings } from "../options.js";
import { describeFailure } from "../secrets/masking.js";
import { untilAborted } from "../until-aborted.js";
import type { Certificate } from "./certificate.js";
import { checkAddresses, checkUrl } from "./guard.js";
import { hostOf, pinnedGet } from "./pinned-request.js";

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const REQUEST_HEADERS = { "user-agent": "watchd", accept: "*/*", "accept-encoding": "gzip, br" };

interface Reader<Answer> {
  /** A redirect with this status is not followed. */
  lastStatus?: number;
  /** Takes the last response. */
  read(response: IncomingMessage): Answer | Promise<Answer>;
}

/** How far a visit got. */
interface Trail {
  url: URL;
  redirects: number;
  /** The first to end, in the chains of all hops. */
  certificate?: Certificate;
}

export type Visit<Answer> = Trail & { elapsedMs: number } & (
    | { answer: Answer }
    | { failure: string; isUnknownHost?: boolean; isTimedOut?: boolean }
  );

async function resolveByDns(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

async function addressesOf(
  url: URL,
  resolve: (hostname: string) => Promise<string[]>,
  signal: AbortSignal,
): Promise<string[]> {
  const host = hostOf(url);

  signal.throwIfAborted();

  // A lookup cannot be cancelled, only left behind.
  const addresses = isIP(host) ? [host] : await untilAborted(resolve(host), signal);

  if (addresses.length === 0) {
    throw Object.assign(new Error(`${host} has no address`), { code: "ENOTFOUND" });
  }

  return addresses;
}

function isRedirect({ statusCode = 0, headers }: IncomingMessage): boolean {
  return REDIRECT_STATUSES.has(statusCode) && headers.location !== undefined;
}

/**
 * GETs a URL, guarding every hop. Cookies last for this one visit, and one deadline covers it
 * all, the body included. A guard's refusal is thrown; the site's failure is returned.
 */
export async function visit<Answer>(
  start: URL,
  { fetch: options = {}, mask, limits }: Surroundings,
  callerSignal: AbortSignal,
  { lastStatus, read }: Reader<Answer>,
): Promise<Visit<Answer>> {
  const deadline = AbortSignal.timeout(limits.webTimeoutMs);
  const trail: Trail = { url: start, redirects: 0 };
  const startedAt = performance.now();
  const end = (): Trail & { elapsedMs: number } => ({
    ...trail,
    elapsedMs: Math.round(performance.now() - startedAt),
  });
  let cookies: CookieJar | undefined;

  function onCertificate(certificate: Certificate): void {
    if (certificate.endsAt < (trail.certificate?.endsAt ?? Infinity)) {
      trail.certificate = certificate;
    }
  }

  async function follow(url: URL): Promise<Answer> {
    const signal = AbortSignal.any([callerSignal, deadline]);
    const addresses = await addressesOf(url, options.resolve ?? resolveByDns, signal);

    checkAddresses(url, addresses, options);

    const cookie = await cookies?.getCookieString(url.href);
    const headers = { ...REQUEST_HEADERS, ...(cookie && { cookie }) };

    const hop = await pinnedGet(
      url,
      { addresses, headers, signal, onCertificate },
      async (response) =>
        isRedirect(response) && response.statusCode !== lastStatus
          ? { redirect: response.headers }
          : { answer: await read(response) },
    );

    if (!hop.redirect) {
      return hop.answer;
    }

    const { location = "", "set-cookie": given = [] } = hop.redirect;

    for (const header of given) {
      cookies ??= new (await import("tough-cookie")).CookieJar(undefined, { looseMode: true });
      await cookies.setCookie(header, url.href, { ignoreError: true });
    }

    if (trail.redirects === MAX_REDIRECTS) {
      throw new Error(`more than ${MAX_REDIRECTS} redirects`);
    }

    trail.redirects += 1;
    trail.url = checkUrl(
      new URL(Buffer.from(location, "latin1").toString(), url).href,
      mask,
      options,
    );

    return follow(trail.url);
  }

  try {
    const answer = await follow(start);

    return { ...end(), answer };
  } catch (error) {
    callerSignal.throwIfAborted();

    if (error instanceof CapabilityError) {
      const prefix = trail.redirects > 0 ? "after a redirect: " : "";

      throw new CapabilityError(error.code, mask.apply(prefix + error.reason), error.advice);
    }

    if (deadline.aborted) {
      const failure = `timed out after ${limits.webTimeoutMs / 1000} s`;

      return { ...end(), failure, isTimedOut: true };
    }

    const isUnknownHost = (error as NodeJS.ErrnoException).code === "ENOTFOUND";

    return { ...end(), failure: describeFailure(error, mask), isUnknownHost };
  }
}

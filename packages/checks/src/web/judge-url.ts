import type { UrlTarget } from "../settings.js";
import type { Sighting } from "../sighting.js";
import { counted, describeDuration } from "../text.js";
import { DAY_MS } from "../time.js";

const DEFAULT_SLOW_MS = 5000;
const DEFAULT_CERTIFICATE_DAYS = 14;
const URGENT_CERTIFICATE_DAYS = 3;

/** A certificate is renewed with a third of its life left, so a short-lived one is judged by that. */
const SHARE_OF_LIFE = { minor: 1 / 4, major: 1 / 10 };

/** How frameworks, proxies and hosts begin their error pages. An article about one begins otherwise. */
const ERROR_PAGE =
  /^(?:(?:wh)?oops\W+|sorry\W+|we're sorry, but )?(?:(?:looks like )?something went wrong|(?:50[0-4]\W+)?(?:internal server error|bad gateway|gateway time-?out|service (?:temporarily )?unavailable)|error establishing a database connection|there has been a critical error on this website)[.!]*$|^(?:fatal|parse) error:/i;

/** What `http_check` gives. */
export interface Visit {
  status?: number;
  error?: string;
  latency_ms: number;
  /** Whether the body holds `contains`. */
  found?: boolean;
  /** How an HTML page opens: its title, and the start of its text. */
  opening?: string[];
  cert_days_left?: number;
  cert_expires_at?: string;
  cert_lifetime_days?: number;
  cert_name?: string;
  cert_is_issuer?: boolean;
}

/** Without the query, which may be long or private. */
export function siteOf({ url }: UrlTarget): string {
  return url.replace(/[?#].*/s, "");
}

export function isUp({ status = 0 }: Visit, target: UrlTarget): boolean {
  return target.status === undefined ? status >= 200 && status < 300 : status === target.status;
}

export function isSlow(visit: Visit, { slowMs = DEFAULT_SLOW_MS }: UrlTarget): boolean {
  return visit.latency_ms > slowMs;
}

/** Each try is told, since a quick second one must not hide a first that hung. */
export function describeTries(tries: readonly Visit[]): string {
  return tries
    .map(({ status, error, latency_ms }) => {
      const outcome = status ? `HTTP ${status}` : error?.replace(/ after [\d.]+ m?s$/, "");

      return `${outcome} after ${describeDuration(latency_ms)}`;
    })
    .join(", then ");
}

export function sightDown(tries: readonly Visit[], target: UrlTarget): Sighting {
  const expected = target.status ? `, where ${target.status} was expected` : "";

  return {
    key: "down",
    severity: "major",
    title: `${siteOf(target)} is down`,
    detail: `Two tries in a row failed: ${describeTries(tries)}${expected}.`,
    facts: { cause: "failing_requests", kind: "state" },
  };
}

export function sightSlow(tries: readonly Visit[], target: UrlTarget): Sighting {
  const allowed = describeDuration(target.slowMs ?? DEFAULT_SLOW_MS);

  return {
    key: "slow",
    severity: "minor",
    title: `${siteOf(target)} is slow`,
    detail: `It gave ${describeTries(tries)}. The limit is ${allowed}.`,
    facts: { cause: "slowness", kind: "state" },
  };
}

export function sightWrongPage(target: UrlTarget): Sighting {
  return {
    key: "content",
    severity: "major",
    title: `${siteOf(target)} serves the wrong page`,
    detail: `It answers, but its body lacks "${target.contains}".`,
    facts: { cause: "failing_requests", kind: "state" },
  };
}

/** The words with which a page says that it is an error page, whatever its status. */
export function errorPageOf({ opening = [] }: Visit): string | undefined {
  return opening.find((text) => ERROR_PAGE.test(text));
}

export function sightErrorPage(visit: Visit, target: UrlTarget): Sighting {
  return {
    key: "content",
    severity: "major",
    title: `${siteOf(target)} serves an error page`,
    detail: `It answers HTTP ${visit.status}, but the page says "${errorPageOf(visit)}"`,
    facts: { cause: "failing_requests", kind: "state" },
  };
}

export function sightCertificate(visit: Visit, target: UrlTarget, now: number): Sighting[] {
  const { cert_expires_at: expiresAt, cert_lifetime_days: lifeDays = Number.POSITIVE_INFINITY } =
    visit;
  const days = expiresAt ? (Date.parse(expiresAt) - now) / DAY_MS : visit.cert_days_left;
  const { certificateDays = DEFAULT_CERTIFICATE_DAYS } = target;

  // A limit that the owner raised is meant as it stands, unless no certificate of this life could meet it.
  const isMeant = certificateDays > DEFAULT_CERTIFICATE_DAYS && certificateDays < lifeDays;
  const limitDays = isMeant
    ? certificateDays
    : Math.min(certificateDays, lifeDays * SHARE_OF_LIFE.minor);

  if (days === undefined || days >= limitDays) {
    return [];
  }

  const isUrgent = days < Math.min(URGENT_CERTIFICATE_DAYS, lifeDays * SHARE_OF_LIFE.major);
  const left =
    days < 1
      ? counted(Math.max(0, Math.floor(days * 24)), "hour")
      : counted(Math.floor(days), "day");

  return [
    {
      key: "certificate",
      severity: isUrgent ? "major" : "minor",
      title: `${siteOf(target)} has a certificate that ends in ${left}`,
      detail: visit.cert_is_issuer
        ? `It is the issuer's, ${visit.cert_name}. Install your authority's current chain.`
        : "Renew it, and find out why that did not happen by itself.",
      facts: { cause: "separate", kind: "state" },
    },
  ];
}

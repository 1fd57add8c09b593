import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import type { Surroundings } from "../options.js";
import type { Mask } from "../secrets/mask.js";
import type { Certificate } from "./certificate.js";
import { checkUrl } from "./guard.js";

const DAY_MS = 86_400_000;

interface Expectation {
  status?: number;
  contains?: string;
}

interface Verdict {
  ok: boolean;
  status: number;
  error?: string;
  found?: boolean;
}

async function judge(
  response: IncomingMessage,
  expected: Expectation,
  { mask, limits }: Surroundings,
): Promise<Verdict> {
  const { statusCode: status = 0 } = response;
  const ok = expected.status ? status === expected.status : status < 400;
  const verdict = ok ? { ok, status } : { ok, status, error: `HTTP ${status}` };

  if (expected.contains === undefined || !ok) {
    return verdict;
  }

  const { readPage } = await import("./page.js");
  const { text } = await readPage(response, limits.fetchBytes);

  // Unmasked, the page would give a secret away, one guess at a time.
  return { ...verdict, found: mask.apply(text).includes(expected.contains) };
}

function describeCertificate(certificate: Certificate, now: number, mask: Mask): object {
  const { name, startsAt, endsAt, isIssuer } = certificate;

  return {
    cert_days_left: Math.floor((endsAt - now) / DAY_MS),
    cert_expires_at: new Date(endsAt).toISOString(),
    cert_lifetime_days: Math.round((10 * (endsAt - startsAt)) / DAY_MS) / 10,
    cert_name: mask.apply(name),
    cert_is_issuer: isIssuer,
  };
}

export function createHttpCheck(surroundings: Surroundings): Capability {
  const { mask, now } = surroundings;

  return defineCapability({
    name: "http_check",
    description:
      "Is a URL up? {ok, status, found, latency_ms, redirects, final_url, cert_days_left, error}",
    args: z.object({
      url: z.string(),
      status: z.number().int().min(200).max(599).optional(),
      contains: z.string().optional(),
    }),
    effect: "read",
    async handler(args, { signal, onLook }) {
      const url = checkUrl(args.url, mask, surroundings.fetch ?? {});
      const { visit } = await import("./visit.js");

      const result = await visit(url, surroundings, signal, {
        lastStatus: args.status,
        read: (response) => judge(response, args, surroundings),
      });

      const source = mask.apply(url.href);

      // Learning that a site is down is what this look is for.
      onLook({ source });

      return {
        url: source,
        ...("answer" in result
          ? result.answer
          : { ok: false, error: result.failure, ...(result.isTimedOut && { timed_out: true }) }),
        latency_ms: result.elapsedMs,
        redirects: result.redirects,
        final_url: mask.apply(result.url.href),
        ...(result.certificate && describeCertificate(result.certificate, now(), mask)),
      };
    },
  });
}

import type { IncomingMessage } from "node:http";
import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import type { Surroundings } from "../options.js";
import type { Mask } from "../secrets/mask.js";
import type { Certificate } from "./certificate.js";
import { checkUrl } from "./guard.js";

const DAY_MS = 86_400_000;
const OPENING_BYTES = 16 * 1024;
const MAX_OPENING_CHARS = 200;

interface Expectation {
  status?: number;
  contains?: string;
  opening?: boolean;
}

interface Verdict {
  ok: boolean;
  status: number;
  error?: string;
  found?: boolean;
  opening?: string[];
}

/** A page's title and its first line of text. It runs at every look, so it loads no HTML parser. */
function openingOf(html: string): string[] {
  const title = /<title\b[^<>]*>([^<]*)</i.exec(html)?.[1] ?? "";
  const body = html
    .slice(0, OPENING_BYTES)
    .replace(/<!--.*?(-->|$)|<(title|script|style|template|noscript|svg)\b.*?(<\/\2>|$)/gis, "")
    .replace(/<\/?(b|strong|em|span)\b[^<>]*>/gi, "");

  // The last piece may be cut short, and what follows a hidden element may be inside it.
  const [visible = ""] = body.split(/<[^<>]*(?:\shidden\b|display:\s*none)/i, 1);
  const pieces = visible.split(/<[^<>]*>/).slice(0, -1);
  const firstLine = pieces.find((piece) => piece.trim() !== "") ?? "";

  return [title, firstLine]
    .map((text) => text.replace(/\s+/g, " ").trim().slice(0, MAX_OPENING_CHARS))
    .filter(Boolean);
}

async function judge(
  response: IncomingMessage,
  expected: Expectation,
  { mask, limits }: Surroundings,
): Promise<Verdict> {
  const { statusCode: status = 0 } = response;
  const ok = expected.status ? status === expected.status : status < 400;
  const verdict = ok ? { ok, status } : { ok, status, error: `HTTP ${status}` };

  const wantsOpening = expected.opening && /html/i.test(response.headers["content-type"] ?? "");

  if (!ok || (expected.contains === undefined && !wantsOpening)) {
    return verdict;
  }

  const { readPage } = await import("./page.js");
  const maxBytes = expected.contains === undefined ? OPENING_BYTES : limits.fetchBytes;
  const page = await readPage(response, maxBytes);

  // Unmasked, the page would give a secret away, one guess at a time.
  const text = mask.apply(page.text);

  return {
    ...verdict,
    ...(expected.contains !== undefined && { found: text.includes(expected.contains) }),
    ...(wantsOpening && { opening: openingOf(text) }),
  };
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
      opening: z.boolean().optional(),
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

import { z } from "zod";
import { type Capability, defineCapability } from "../capability.js";
import type { Surroundings } from "../options.js";
import { checkUrl } from "./guard.js";

const DAY_MS = 86_400_000;

export function createHttpCheck(surroundings: Surroundings): Capability {
  const { mask, now } = surroundings;

  return defineCapability({
    name: "http_check",
    description:
      "Is a URL up? {ok, status, latency_ms, redirects, final_url, cert_days_left, error}",
    args: z.object({ url: z.string() }),
    effect: "read",
    async handler(args, { signal, onLook }) {
      const url = checkUrl(args.url, mask, surroundings.fetch ?? {});
      const { visit } = await import("./visit.js");

      const startedAt = performance.now();
      const result = await visit(url, surroundings, signal, ({ statusCode }) => statusCode);
      const latencyMs = Math.round(performance.now() - startedAt);

      const { certificateExpiresAt: expiresAt } = result;
      const source = mask.apply(url.href);

      // Learning that a site is down is what this look is for.
      onLook({ source });

      return {
        url: source,
        ...("failure" in result ? { ok: false, error: result.failure } : judge(result.answer)),
        latency_ms: latencyMs,
        redirects: result.redirects,
        final_url: mask.apply(result.url.href),
        ...(expiresAt ? { cert_days_left: Math.floor((expiresAt - now()) / DAY_MS) } : {}),
      };
    },
  });
}

function judge(status: number): { ok: boolean; status: number; error?: string } {
  return status < 400 ? { ok: true, status } : { ok: false, status, error: `HTTP ${status}` };
}

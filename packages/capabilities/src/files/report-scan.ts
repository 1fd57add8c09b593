import type { CallContext, Look } from "../capability.js";
import type { Mask } from "../secrets/mask.js";

const MAX_FAILURES = 20;

/** Reports a scan of a tree as looks, and gives the result's `unreadable` field if there is need. */
export function reportScan(
  source: string | undefined,
  failures: readonly Required<Look>[],
  { onLook }: CallContext,
  mask: Mask,
): { unreadable?: string[] } {
  const listed = failures.slice(0, MAX_FAILURES);

  if (source !== undefined) {
    onLook({ source });
  }

  for (const failure of listed) {
    onLook(failure);
  }

  return listed.length > 0 ? { unreadable: listed.map((look) => mask.apply(look.source)) } : {};
}

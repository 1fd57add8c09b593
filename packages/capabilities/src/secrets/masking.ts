import { createMask, MASKED, type Mask, type MaskOptions } from "./mask.js";

/** Dropped from the end of an unfinished text, where half a secret cannot be recognised. */
const UNSAFE_EDGE_BYTES = 1024;

const MAX_DEPTH = 32;

/** Adds a service's own credentials, which the caller's mask may not know and the service may echo. */
export function withSecrets(mask: Mask, own: MaskOptions): Mask {
  const ownMask = createMask(own);

  return {
    ...mask,
    apply: (text) => mask.apply(ownMask.apply(text)),
    holdsKnownSecret: (text) => mask.holdsKnownSecret(text) || ownMask.holdsKnownSecret(text),
  };
}

/** Masks, then keeps the first `maxBytes`. `isUnfinished` says that the source was left unread. */
export function maskAndCut(
  text: string,
  mask: Mask,
  { maxBytes, isUnfinished = false }: { maxBytes: number; isUnfinished?: boolean },
): string {
  const masked = mask.apply(text);
  const bytes = Buffer.from(masked);
  const keptBytes = Math.min(maxBytes, bytes.length - (isUnfinished ? UNSAFE_EDGE_BYTES : 0));

  if (keptBytes >= bytes.length) {
    return masked;
  }

  // The cut may fall inside a character.
  const kept = bytes.toString("utf8", 0, Math.max(0, keptBytes)).replace(/\uFFFD$/, "");

  return `${kept}\n… [truncated: only the first ${Buffer.byteLength(kept)} bytes are shown]`;
}

/** Masks plain data. A field called `password` is hidden as it would be in a JSON file. */
export function maskData(value: unknown, mask: Mask, key?: string, depth = 0): unknown {
  if (typeof value === "string") {
    const asField = JSON.stringify({ [key ?? ""]: value });
    const isSecretField = mask.apply(asField).endsWith(`:"${MASKED}"}`);

    return isSecretField ? MASKED : mask.apply(value);
  }

  if (typeof value !== "object" || value === null) {
    return value;
  }

  if (depth >= MAX_DEPTH) {
    return `[nested more than ${MAX_DEPTH} deep]`;
  }

  if (Array.isArray(value)) {
    return value.map((item) => maskData(item, mask, key, depth + 1));
  }

  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      mask.apply(name),
      maskData(item, mask, name, depth + 1),
    ]),
  );
}

/** Why a connection failed, from beneath the wrappers that say only "fetch failed". */
export function describeFailure(error: unknown, mask: Mask): string {
  const { cause, errors, message } = error as Partial<AggregateError>;
  const inner = errors?.[0] ?? cause;

  return inner instanceof Error
    ? describeFailure(inner, mask)
    : maskAndCut(message || String(error), mask, { maxBytes: 500 }).trim();
}

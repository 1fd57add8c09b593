import type { Mask } from "@watch/capabilities";

/** Masks every string in plain data, keys included. */
export function maskDeeply<Value>(mask: Mask, value: Value): Value {
  if (typeof value === "string") {
    return mask.apply(value) as Value;
  }

  if (Array.isArray(value)) {
    return value.map((item) => maskDeeply(mask, item)) as Value;
  }

  if (typeof value === "object" && value !== null) {
    const entries = Object.entries(value).map(([key, item]) => [
      mask.apply(key),
      maskDeeply(mask, item),
    ]);

    return Object.fromEntries(entries);
  }

  return value;
}

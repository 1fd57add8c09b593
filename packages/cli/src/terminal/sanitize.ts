import { reveal } from "@watch/reporters";
import { visible } from "./safe-text.js";

/** A plan's words, and the calls that it would make: nothing is dropped, and nothing stays unseen. */
const EXACT = new Map<string, (text: string) => string>([
  ["plan", (text) => reveal(text, { prose: true, brackets: "<>" })],
  ["preview", (text) => reveal(text.replace(/\n$/, ""), { brackets: "<>" })],
]);

/** A copy of plain data with every string made visible, and those of a plan made exact. */
export function sanitize<Value>(value: Value, clean = visible): Value {
  if (typeof value === "string") {
    return clean(value) as Value;
  }

  if (Array.isArray(value)) {
    return value.map((item) => sanitize(item, clean)) as Value;
  }

  if (value === null || typeof value !== "object") {
    return value;
  }

  const entries = Object.entries(value).map(([key, item]) => [
    clean(key),
    sanitize(item, EXACT.get(key) ?? clean),
  ]);

  return Object.fromEntries(entries);
}

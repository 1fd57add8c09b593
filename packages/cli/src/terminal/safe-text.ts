import { reveal } from "@watch/reporters";

/** C0 and C1 controls, marks that reorder text, and Unicode's own line breaks. */
const CONTROLS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

function hex(code: number): string {
  return code.toString(16).toUpperCase().padStart(4, "0");
}

function spellOut(character: string): string {
  return `<U+${hex(character.codePointAt(0) ?? 0)}>`;
}

/** Text that cannot drive a terminal. Newlines and tabs stay; other controls are spelt out. */
export function visible(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(CONTROLS, spellOut);
}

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

/** `JSON.stringify` escapes only C0. The other controls get escapes too, which parse the same. */
export function toJson(value: unknown): string {
  return JSON.stringify(value ?? null, null, 2).replace(
    CONTROLS,
    (character) => `\\u${hex(character.charCodeAt(0))}`,
  );
}

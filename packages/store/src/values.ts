import type { Value } from "./backends/backend.js";

// Postgres refuses NUL, and UTF-8 cannot hold half of a surrogate pair. Both are stored as the
// noncharacter U+FFFF and four hex digits, so that any JavaScript string comes back as it went in.
const UNSTORABLE = /[\0\uFFFF\p{Surrogate}]/gu;
const ESCAPED = /\uFFFF([0-9a-f]{4})/g;

function escapeUnit(unit: string): string {
  return `\uFFFF${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function unescapeUnit(_escape: string, hex: string): string {
  return String.fromCharCode(Number.parseInt(hex, 16));
}

/** Every column is text or a whole number. libsql aborts the process on a bound boolean. */
export function toStored(value: unknown): Value {
  if (value === null) {
    return null;
  }

  if (typeof value === "string") {
    return value.replace(UNSTORABLE, escapeUnit);
  }

  const isNumeric = typeof value === "number" || typeof value === "boolean";
  const whole = isNumeric ? Math.round(Number(value)) : Number.NaN;

  if (!Number.isSafeInteger(whole)) {
    throw new TypeError(`The store holds text and whole numbers, not ${String(value)}.`);
  }

  return whole;
}

export function fromStored(row: Record<string, unknown>): Record<string, unknown> {
  for (const [column, value] of Object.entries(row)) {
    if (typeof value === "string") {
      row[column] = value.replace(ESCAPED, unescapeUnit);
    }
  }

  return row;
}

export function toJson(value: unknown): string {
  return JSON.stringify(value) ?? "null";
}

/** The named fields that are set. Callers may pass objects that carry more than a table holds. */
export function pick<Source extends object, Field extends keyof Source>(
  source: Source,
  fields: readonly Field[],
): Pick<Source, Field> {
  const set = fields.filter((field) => source[field] !== undefined);

  return Object.fromEntries(set.map((field) => [field, source[field]])) as Pick<Source, Field>;
}

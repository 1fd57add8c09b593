import { spellOut } from "./reveal.js";

const MAX_INPUT_BYTES = 64 * 1024;

/** Control characters, broken pairs, and marks that reorder the text around them. */
const DISRUPTIVE = /(?![\n\t])[\p{Cc}\p{Cs}\u2028-\u202E\u2066-\u2069]/gu;

/** Prose that any service accepts. Emoji and every script stay as they are. */
export function printable(text: string): string {
  return text.replace(DISRUPTIVE, (character) => spellOut(character));
}

export function isBlank(text: string): boolean {
  return !/[^\s\p{Default_Ignorable_Code_Point}\u2800]/u.test(text);
}

/** One printable line of at most `maxChars`, ellipsis included. */
export function shortLine(text: string, maxChars: number): string {
  const line = printable(text.replace(/\s+/g, " ").trim());

  return line.length <= maxChars ? line : `${line.slice(0, maxChars - 1).replace(/\p{Cs}$/u, "")}…`;
}

/** Cuts at a character boundary, to 64 KB. */
export function capInput(text: string): { text: string; cutBytes: number } {
  const { read, written } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_INPUT_BYTES));

  return { text: text.slice(0, read), cutBytes: Buffer.byteLength(text) - written };
}

export function truncationMarker(cutBytes: number): string {
  return `[truncated ${cutBytes} bytes]`;
}

export function truncationNote(cutBytes: number, cap: string): string {
  return `Note: the report passed the cap of ${cap}, so ${cutBytes} bytes were cut. Write a shorter one next time.`;
}

/** The distinct entries of a list, or of a string with commas. */
export function listOf(values: string | readonly (string | number)[] = []): string[] {
  const entries = String(values)
    .split(",")
    .map((entry) => entry.trim());

  return [...new Set(entries.filter(Boolean))];
}

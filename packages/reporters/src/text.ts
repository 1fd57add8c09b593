const MAX_INPUT_BYTES = 64 * 1024;

/** Control characters, broken pairs, and marks that reorder the text around them. */
const DISRUPTIVE = /(?![\n\t])[\p{Cc}\p{Cs}\u2028-\u202E\u2066-\u2069]/gu;

const UNSEEN = new RegExp(
  [
    /(?![\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u,
    // Accents that hide on their neighbour, and that Telegram partly strips.
    /[\u0300-\u036F]/u,
    // White space at an edge: in a shell, `\` and `\ ` end a line differently.
    / (?=\n|$)|^\n|\n$/u,
    // The bracket of the notation itself, so that no two texts look the same.
    /⟨/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gu",
);

function spellOut(character: string): string {
  const hex = character.codePointAt(0)?.toString(16).toUpperCase() ?? "";

  return `⟨U+${hex.padStart(4, "0")}⟩`;
}

/** Prose that any service accepts. Emoji and every script stay as they are. */
export function printable(text: string): string {
  return text.replace(DISRUPTIVE, spellOut);
}

/** Text from which a reader can tell every character. */
export function revealed(text: string): string {
  return text.replace(UNSEEN, spellOut);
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

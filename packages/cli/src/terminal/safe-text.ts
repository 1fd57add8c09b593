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

/** `JSON.stringify` escapes only C0. The other controls get escapes too, which parse the same. */
export function toJson(value: unknown): string {
  return JSON.stringify(value ?? null, null, 2).replace(
    CONTROLS,
    (character) => `\\u${hex(character.charCodeAt(0))}`,
  );
}

/** C0 and C1 controls, marks that reorder text, and Unicode's own line breaks. */
const CONTROLS = /(?![\n\t])[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** Characters that take no room, and so could hide in a command. */
const INVISIBLES = /\p{Default_Ignorable_Code_Point}/gu;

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

/** For what the owner approves: nothing is dropped, and nothing stays unseen. */
function exact(text: string): string {
  return text.replace(CONTROLS, spellOut).replace(INVISIBLES, spellOut);
}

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
    sanitize(item, key === "plan" ? exact : clean),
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

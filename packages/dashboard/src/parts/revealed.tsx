/** Controls, format and direction marks, and blanks that pass for a space. Not tab or newline. */
const UNSEEN = /((?![\t\n ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

export function hasUnseen(text: string): boolean {
  return UNSEEN.test(text);
}

function nameOf(character: string): string {
  return `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Puts its code point in place of each character that would hide, or hide something else. */
export function Revealed({ text }: { text: string }) {
  const parts = text.split(UNSEEN);

  return (
    <>
      {parts.map((part, index) => (index % 2 ? <mark class="unseen">{nameOf(part)}</mark> : part))}
    </>
  );
}

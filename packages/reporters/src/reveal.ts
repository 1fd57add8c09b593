/** Characters that show as nothing, or as a space, or that move the text around them. */
const UNSEEN = /(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC\u{1D159}]|⟨/u
  .source;

/** What else can make a shell read a command differently from its reader. */
const MISLEADING = [
  // White space that cannot be told apart: `\` and `\ ` end a line differently.
  /\t| (?=\n|$)|^\n|\n$/u,
  // A mark that hides on its neighbour. Those of a script that needs them stay on its letters.
  /[\u0300-\u036F]|(?=\p{M})(?<![^\P{L}\p{ASCII}]\p{M}{0,3})\p{M}/u,
  // Look-alikes of `#`, `\` and quotes, which make live code pass for a comment or a string.
  /[＃﹟♯⌗＼﹨∖⧵⧹＇＂‘‚‛“”„‟′″ʹʺʻʼ´]|(?<!\p{L})’|’(?!\p{L})/u,
].map((pattern) => pattern.source);

const IN_CODE = new RegExp([UNSEEN, ...MISLEADING].join("|"), "gu");
const IN_PROSE = new RegExp(UNSEEN, "gu");

export function spellOut(character: string): string {
  const hex = character.codePointAt(0)?.toString(16).toUpperCase() ?? "";

  return `⟨U+${hex.padStart(4, "0")}⟩`;
}

/**
 * Spells out, as in `⟨U+00A0⟩`, each character that a reader could miss or mistake in something
 * that they approve. `⟨` is one of them, so every such notation in the result is a real one.
 * `prose` is for words that will not be run, and spells out only what cannot be seen at all.
 */
export function reveal(text: string, { prose = false }: { prose?: boolean } = {}): string {
  return text.replace(prose ? IN_PROSE : IN_CODE, spellOut);
}

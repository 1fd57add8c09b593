/**
 * Characters that show as nothing, or as a space, or that move the text around them.
 * Then the start of the notation itself, so that each one in a result is real.
 */
const UNSEEN =
  /(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC\u{1D159}]|⟨|<(?=U\+)/u.source;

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

interface RevealOptions {
  /** For words that will not be run: spells out only what cannot be seen at all. */
  prose?: boolean;
  /** Default: `⟨⟩`. A terminal may have only ASCII. */
  brackets?: "⟨⟩" | "<>";
}

export function spellOut(character: string, [open, close] = "⟨⟩"): string {
  const hex = character.codePointAt(0)?.toString(16).toUpperCase() ?? "";

  return `${open}U+${hex.padStart(4, "0")}${close}`;
}

/** Spells out, as in `⟨U+00A0⟩`, each character that a reader could miss or mistake in a plan. */
export function reveal(text: string, { prose, brackets }: RevealOptions = {}): string {
  return text.replace(prose ? IN_PROSE : IN_CODE, (character) => spellOut(character, brackets));
}

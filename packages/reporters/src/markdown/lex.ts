import { Lexer, type Token, Tokenizer } from "marked";

const MAX_DEPTH = 32;
const MAX_BLOCKS = 40_000;

/** Counted in steps and not in time, so that a resumed message is split as it was before. */
const MAX_WORK = 200_000_000;
const WORK_PER_CHARACTER = 100;

/** From each of these the parser may scan to the end of the paragraph for a partner. */
const OPENERS = /[*~`[<(]|(?<![a-z\d])_|_(?![a-z\d])/gi;

/** Raw HTML stays text. So does `[ERROR]: timeout`, which would vanish as a link definition. */
class LiteralTokenizer extends Tokenizer {
  override html = () => undefined;
  override tag = () => undefined;
  override def = () => undefined;
}

/** Gives up on input that would take the parser too deep or too long. */
class BoundedLexer extends Lexer {
  private depth = 0;
  private blocks = 0;
  private work = 0;

  override blockTokens<Tokens extends Token[]>(source: string, tokens?: Tokens, clipped?: boolean) {
    return this.bounded(source.length * WORK_PER_CHARACTER, () =>
      super.blockTokens(source, tokens, clipped),
    ) as Tokens;
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    const openers = source.match(OPENERS)?.length ?? 0;

    return this.bounded(source.length * openers, () => super.inlineTokens(source, tokens));
  }

  override inline(source: string, tokens?: Token[]): Token[] {
    this.blocks += 1;

    return this.bounded(0, () => super.inline(source, tokens));
  }

  private bounded(work: number, parse: () => Token[]): Token[] {
    this.work += work;

    if (this.depth >= MAX_DEPTH || this.blocks > MAX_BLOCKS || this.work > MAX_WORK) {
      throw new RangeError("The markdown is too intricate.");
    }

    this.depth += 1;
    const tokens = parse();
    this.depth -= 1;

    return tokens;
  }
}

/** The parser's tree, or nothing if the markdown is beyond it. */
export function lex(markdown: string): Token[] | undefined {
  try {
    return new BoundedLexer({ gfm: true, tokenizer: new LiteralTokenizer() }).lex(markdown);
  } catch {
    return undefined;
  }
}

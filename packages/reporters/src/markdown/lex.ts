import { Lexer, type Token, Tokenizer } from "marked";

const MAX_DEPTH = 32;

/** Counted in steps and not in time, so that a resumed message is split as it was before. */
const MAX_STEPS = 200_000_000;
const STEPS_PER_BLOCK = 5000;
const STEPS_PER_BLOCK_CHARACTER = 100;
const STEPS_PER_CHARACTER_SEARCHED_IN_VAIN = 60;

/** From each of these the parser may scan to the end of the paragraph for a partner. */
const MARKS = /[*~`[<(]|(?<![a-z\d])_|_(?![a-z\d])/gi;

const EMPHASIS_OPENER = /^(?:\*+[^\s*]|_+[^\s_])/;
const STRIKE_OPENER = /^~~?[^\s~]/;

/** Stops a parse that goes too deep or too long. */
class Budget {
  private depth = 0;
  private steps = 0;

  spend(steps: number): void {
    this.steps += steps;

    if (this.steps > MAX_STEPS || this.depth > MAX_DEPTH) {
      throw new RangeError("The markdown is too intricate.");
    }
  }

  descend(steps: number, parse: () => Token[]): Token[] {
    this.depth += 1;
    this.spend(steps);

    const tokens = parse();
    this.depth -= 1;

    return tokens;
  }
}

class ReportTokenizer extends Tokenizer {
  constructor(private readonly budget: Budget) {
    super();
  }

  // Raw HTML stays text. So does `[ERROR]: timeout`, which would vanish as a link definition.
  override html = () => undefined;
  override tag = () => undefined;
  override def = () => undefined;

  override emStrong(source: string, masked: string, previous = "") {
    const isInsideWord = source[0] === "_" && /[\p{L}\p{N}]/u.test(previous);
    const mayOpen = !isInsideWord && EMPHASIS_OPENER.test(source);

    return super.emStrong(source, masked, previous) ?? this.foundNoPartner(mayOpen, source);
  }

  override del(source: string, masked: string, previous?: string) {
    const mayOpen = STRIKE_OPENER.test(source);

    return super.del(source, masked, previous) ?? this.foundNoPartner(mayOpen, source);
  }

  /** The parser's slowest path: it weighs every later mark, and starts again at the next one. */
  private foundNoPartner(hasSearched: boolean, source: string): undefined {
    this.budget.spend(hasSearched ? source.length * STEPS_PER_CHARACTER_SEARCHED_IN_VAIN : 0);
  }
}

class ReportLexer extends Lexer {
  constructor(private readonly budget: Budget) {
    super({ gfm: true, tokenizer: new ReportTokenizer(budget) });
  }

  override blockTokens<Tokens extends Token[]>(source: string, tokens?: Tokens, clipped?: boolean) {
    return this.budget.descend(source.length * STEPS_PER_BLOCK_CHARACTER, () =>
      super.blockTokens(source, tokens, clipped),
    ) as Tokens;
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    const marks = source.match(MARKS)?.length ?? 0;

    return this.budget.descend(source.length * marks, () => super.inlineTokens(source, tokens));
  }

  /** Called for every paragraph and table cell, including the cells that pad a short row. */
  override inline(source: string, tokens?: Token[]): Token[] {
    this.budget.spend(STEPS_PER_BLOCK);

    return super.inline(source, tokens);
  }
}

/** The parser's tree, or nothing if the markdown is beyond it. */
export function lex(markdown: string): Token[] | undefined {
  try {
    return new ReportLexer(new Budget()).lex(markdown);
  } catch {
    return undefined;
  }
}

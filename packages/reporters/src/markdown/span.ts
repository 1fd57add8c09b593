export interface Style {
  bold?: boolean;
  italic?: boolean;
  strike?: boolean;
  quote?: boolean;
  code?: "inline" | "block";
  language?: string;
  /** Always http or https. */
  href?: string;
}

/**
 * A run of text in one style. A document is a flat list of these, so it can be cut anywhere:
 * markup is written only afterwards, and is balanced by construction.
 */
export interface Span extends Style {
  text: string;
}

/** Where a mention starts. An `@` inside a word, as in an email address, is none. */
export const MENTION_START = /(?<!\w)@/g;

const WORD_JOINER = "\u2060";

export function textOf(spans: readonly Span[]): string {
  return spans.map((span) => span.text).join("");
}

/** Without formatting. A link's address follows its label. */
export function toPlainText(spans: readonly Span[]): string {
  return spans
    .map(({ text, href }) => (href && href !== text ? `${text} (${href})` : text))
    .join("");
}

/** For a service that finds mentions in plain text. The text looks the same. */
export function withoutMentions(text: string): string {
  return text.replace(MENTION_START, `@${WORD_JOINER}`);
}

export function joinSpans(parts: readonly Span[][], separator: Span): Span[] {
  return parts.flatMap((part, index) => (index === 0 ? part : [separator, ...part]));
}

/** Runs of neighbours that have the same key. */
export function groupSpans<Key>(spans: readonly Span[], keyOf: (span: Span) => Key) {
  const groups: { key: Key; spans: Span[] }[] = [];

  for (const span of spans) {
    const key = keyOf(span);
    const last = groups.at(-1);

    if (last && last.key === key) {
      last.spans.push(span);
    } else {
      groups.push({ key, spans: [span] });
    }
  }

  return groups;
}

/** Joins neighbours of one style, since services count each styled run against a limit. */
export function mergeSpans(spans: readonly Span[]): Span[] {
  const styleOf = ({ bold, italic, strike, quote, code, language, href }: Span) =>
    [bold, italic, strike, quote, code, language, href].join();

  return groupSpans(
    spans.filter((span) => span.text !== ""),
    styleOf,
  ).map((group) => ({ ...group.spans[0], text: textOf(group.spans) }));
}

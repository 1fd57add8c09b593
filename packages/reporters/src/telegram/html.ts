import type { Piece } from "../layout/piece.js";
import type { Limit } from "../layout/split.js";
import {
  groupSpans,
  MENTION_START,
  type Span,
  toPlainText,
  withoutMentions,
} from "../markdown/span.js";

/** An `@` that ends a span counts too, since the next span may hold the name. */
const MENTION = new RegExp(`(${MENTION_START.source}(?:\\w+|$))`);

export const TELEGRAM_LIMITS: Limit[] = [
  // Measured as plain text, addresses included, so that a piece's fallback is one message too.
  { max: 4096, sizeOf: (span) => withoutMentions(toPlainText([span])).length },
  // Telegram refuses markup near 9,500 bytes, and formats only the first 100 entities.
  { max: 9000, sizeOf: (span) => Buffer.byteLength(toHtml([span])) },
  { max: 96, sizeOf: (span) => spanHtml(span).split("</").length - (span.quote ? 0 : 1) },
];

/** Only the exhibit's title is ever underlined, and it is on the first line. */
export function pieceHtml({ title, exhibitTitle, body }: Piece): string {
  const headline = [
    title && `<b>${escapeHtml(withoutMentions(title))}</b>`,
    exhibitTitle && `<b><u>${escapeHtml(withoutMentions(exhibitTitle))}</u></b>`,
  ];

  return [headline.filter(Boolean).join(" — "), toHtml(body)].filter(Boolean).join("\n\n");
}

function toHtml(spans: readonly Span[]): string {
  return groupSpans(spans, (span) => span.quote)
    .map((group) => wrap("blockquote", group.key, group.spans.map(spanHtml).join("")))
    .join("");
}

/** Code combines with no other style. Telegram finds no mention inside code or a link. */
function spanHtml(span: Span): string {
  const { text, code, language, href } = span;

  if (code === "block") {
    return language
      ? `<pre><code class="language-${language}">${escapeHtml(text)}</code></pre>`
      : `<pre>${escapeHtml(text)}</pre>`;
  }

  if (href) {
    return `<a href="${escapeHtml(href).replaceAll('"', "&quot;")}">${styled(text, span)}</a>`;
  }

  const parts = code ? ["", text] : text.split(MENTION);

  return parts
    .map((part, index) => (index % 2 ? wrap("code", true, escapeHtml(part)) : styled(part, span)))
    .join("");
}

function styled(text: string, { bold, italic, strike }: Span): string {
  return wrap("b", bold, wrap("i", italic, wrap("s", strike, escapeHtml(text))));
}

function wrap(tag: string, isOn: boolean | undefined, html: string): string {
  return isOn && html ? `<${tag}>${html}</${tag}>` : html;
}

function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

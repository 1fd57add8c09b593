import { groupSpans, MENTION_START, type Span } from "./span.js";

/** An `@` that ends a span counts too, since the next span may hold the name. */
const MENTION = new RegExp(`(${MENTION_START.source}(?:\\w+|$))`);

/** Uses only the tags that Telegram knows, and leaves line breaks as they are. */
export function toHtml(spans: readonly Span[]): string {
  return groupSpans(spans, (span) => span.quote)
    .map((group) => wrap("blockquote", group.key, group.spans.map(spanHtml).join("")))
    .join("");
}

/** Code combines with no other style. Telegram finds no mention inside code or a link. */
export function spanHtml(span: Span): string {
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

export function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

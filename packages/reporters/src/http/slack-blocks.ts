import { type Piece, plainTextOf } from "../layout/piece.js";
import type { Limit } from "../layout/split.js";
import { groupSpans, type Span, toPlainText, withoutMentions } from "../markdown/span.js";

export const SLACK_LIMITS: Limit[] = [
  { max: 4000, sizeOf: (span) => escapeText(toPlainText([span])).length },
  { max: 400, sizeOf: () => 1 },
];

/**
 * The body is rich text, in which Slack parses nothing. Its `mrkdwn` has no way to escape a star
 * or a backtick, so it would change commands and paths.
 */
export function toSlackMessage(piece: Piece): object {
  const { title, exhibitTitle, body } = piece;

  const blocks = [
    title && richText([{ text: title, bold: true }]),
    exhibitTitle && {
      type: "header",
      text: { type: "plain_text", text: exhibitTitle, emoji: false },
    },
    body.length > 0 && richText(body),
  ];

  return {
    // Notifications show this text.
    text: escapeText(plainTextOf(piece)),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: blocks.filter(Boolean),
  };
}

function escapeText(text: string): string {
  return withoutMentions(text)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

function richText(spans: readonly Span[]): object {
  return {
    type: "rich_text",
    elements: groupSpans(spans, containerOf).map((group) => ({
      type: group.key,
      elements: group.spans.map(elementOf),
    })),
  };
}

function containerOf({ code, quote }: Span): string {
  if (code === "block") {
    return "rich_text_preformatted";
  }

  return quote ? "rich_text_quote" : "rich_text_section";
}

function elementOf({ text, href, bold, italic, strike, code }: Span): object {
  const marks = Object.entries({ bold, italic, strike, code: code === "inline" }).filter(
    ([, isOn]) => isOn,
  );
  const style = marks.length > 0 ? Object.fromEntries(marks) : undefined;

  return href ? { type: "link", url: href, text, style } : { type: "text", text, style };
}

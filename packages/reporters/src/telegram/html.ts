import { type Piece, plainTextOf } from "../layout/piece.js";
import type { Limit } from "../layout/split.js";
import { escapeHtml, spanHtml, toHtml } from "../markdown/html.js";
import { toPlainText, withoutMentions } from "../markdown/span.js";

const MAX_CAPTION_CHARS = 1024;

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

/** An exhibit is never a caption, so that Approve does not depend on a picture. */
export function fitsCaption(piece: Piece): boolean {
  return !piece.exhibitTitle && withoutMentions(plainTextOf(piece)).length <= MAX_CAPTION_CHARS;
}

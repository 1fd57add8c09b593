import { deliver } from "../delivery/deliver.js";
import { withRetry } from "../delivery/retry.js";
import { SendError } from "../delivery/send-error.js";
import { type Layout, layOut } from "../layout/lay-out.js";
import { type Piece, plainTextOf } from "../layout/piece.js";
import { withoutMentions } from "../markdown/span.js";
import type { Button, Delivery, Message, SendOptions } from "../reporter.js";
import type { Bot } from "./bot.js";
import { addressOf } from "./chats.js";
import { pieceHtml, TELEGRAM_LIMITS } from "./html.js";
import { keyboardFor } from "./keyboard.js";

/** A 400 that is about the destination, which plain text would not cure. */
const WRONG_DESTINATION = /(chat|thread|user) not found|rights|PEER_ID|TOPIC_|CHAT_|upgraded/i;

interface Envelope {
  recipients: readonly string[];
  buttons?: Button[][];
  /** The id of the message that this one answers. */
  replyTo?: number;
}

export function send(bot: Bot, message: Message, options?: SendOptions): Promise<Delivery> {
  const envelope = { recipients: bot.recipients, buttons: message.buttons };

  return sendLayout(bot, layOut(message, TELEGRAM_LIMITS), envelope, options);
}

export function sendLayout(
  { client, chats, chunkPacingMs, maxWaitMs }: Bot,
  layout: Layout,
  { recipients, buttons = [], replyTo }: Envelope,
  options: SendOptions = {},
): Promise<Delivery> {
  const { signal } = options;

  async function sendPiece(piece: Piece, recipient: string, addNote: (note: string) => void) {
    const { chatId, threadId } = addressOf(recipient);
    const rows = piece === layout.pieces.at(-1) ? buttons : [];

    function post(content: { text: string; parse_mode?: "HTML" }, showsWholeExhibit: boolean) {
      const payload = {
        ...content,
        message_thread_id: threadId,
        link_preview_options: { is_disabled: true },
        reply_markup: keyboardFor(rows, showsWholeExhibit, addNote),
        reply_parameters: replyTo
          ? { message_id: replyTo, allow_sending_without_reply: true }
          : undefined,
      };
      const request = (id: string) => client("sendMessage", { ...payload, chat_id: id }, signal);

      return withRetry(() => chats.follow(chatId, request), { maxWaitMs, signal });
    }

    try {
      await post({ text: pieceHtml(piece), parse_mode: "HTML" }, piece.showsWholeExhibit);
    } catch (error) {
      if (!isAboutFormatting(error)) {
        throw error;
      }

      // Telegram trims and links plain text, so it does not show an exhibit to the character.
      await post({ text: withoutMentions(plainTextOf(piece)) }, false);
      addNote(`Note: a part was sent as plain text; use simpler formatting. ${error.message}`);
    }

    if (chats.currentId(chatId) !== chatId) {
      addNote(
        `Note: Telegram chat ${chatId} is now ${chats.currentId(chatId)}. The report followed it.`,
      );
    }
  }

  return deliver({ ...layout, recipients, pacingMs: chunkPacingMs, sendPiece }, options);
}

function isAboutFormatting(error: unknown): error is SendError {
  return (
    error instanceof SendError &&
    error.answer.status === 400 &&
    !WRONG_DESTINATION.test(error.message)
  );
}

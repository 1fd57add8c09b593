import { InputFile } from "grammy";
import { chartPng, missingChartNote } from "../chart/chart-png.js";
import { deliver } from "../delivery/deliver.js";
import { withRetry } from "../delivery/retry.js";
import { SendError } from "../delivery/send-error.js";
import { type Layout, layOut } from "../layout/lay-out.js";
import { type Piece, plainTextOf } from "../layout/piece.js";
import { withoutMentions } from "../markdown/span.js";
import type { Button, Delivery, Message, SendOptions } from "../reporter.js";
import type { Bot } from "./bot.js";
import { addressOf, messageIdOf, numberOf } from "./chats.js";
import { fitsCaption, pieceHtml, TELEGRAM_LIMITS } from "./html.js";
import { keyboardFor } from "./keyboard.js";

/** A 400 that is about the destination, which plain text would not cure. */
const WRONG_DESTINATION = /(chat|thread|user) not found|rights|PEER_ID|TOPIC_|CHAT_|upgraded/i;

/** The longest that a chart may hold up its message. */
const CHART_TIMEOUT_MS = 5000;

interface Envelope {
  recipients: readonly string[];
  buttons?: Button[][];
  png?: Uint8Array;
}

export async function send(
  bot: Bot,
  message: Message,
  options: SendOptions = {},
): Promise<Delivery> {
  const { answers, buttons } = message;
  const { pieces, notes } = layOut(message, TELEGRAM_LIMITS);
  const chart = await chartPng(message.chart);

  return sendLayout(
    bot,
    { pieces, notes: [...notes, ...chart.notes] },
    { recipients: answers ? [answers.recipient] : bot.recipients, buttons, png: chart.png },
    answers ? { ...options, replyTo: { [answers.recipient]: answers.messageId } } : options,
  );
}

export function sendLayout(
  bot: Bot,
  layout: Layout,
  { recipients, buttons = [], png }: Envelope,
  options: SendOptions = {},
): Promise<Delivery> {
  const { chats, chunkPacingMs } = bot;

  async function sendPiece(piece: Piece, recipient: string, addNote: (note: string) => void) {
    const { chatId } = addressOf(recipient);
    const isLast = piece === layout.pieces.at(-1);
    const post: Post = {
      bot,
      recipient,
      replyTo: options.replyTo?.[recipient],
      buttons: isLast ? buttons : [],
      addNote,
      signal: options.signal,
    };

    const chart = isLast ? png : undefined;
    const isCaption = chart && layout.pieces.length === 1 && fitsCaption(piece);
    const id =
      (isCaption && (await postChart(post, chart, piece))) || (await postText(post, piece));

    if (chart && !isCaption) {
      await postChart({ ...post, replyTo: id, buttons: [] }, chart);
    }

    if (chats.currentId(chatId) !== chatId) {
      addNote(
        `Note: Telegram chat ${chatId} is now ${chats.currentId(chatId)}. The report followed it.`,
      );
    }

    return id;
  }

  return deliver({ ...layout, recipients, pacingMs: chunkPacingMs, sendPiece }, options);
}

interface Post {
  bot: Bot;
  recipient: string;
  replyTo: string | undefined;
  buttons: Button[][];
  addNote(note: string): void;
  signal: AbortSignal | undefined;
}

/** What a text and a photo share. */
function payloadOf(post: Post, chatId: string, showsWholeExhibit: boolean) {
  const parent = post.replyTo && numberOf(post.replyTo, chatId);

  return {
    chat_id: chatId,
    message_thread_id: addressOf(post.recipient).threadId,
    reply_markup: keyboardFor(post.buttons, showsWholeExhibit, post.addNote),
    reply_parameters: parent
      ? { message_id: parent, allow_sending_without_reply: true }
      : undefined,
  };
}

async function postText(post: Post, piece: Piece): Promise<string> {
  const { bot, recipient, signal } = post;

  async function attempt(content: { text: string; parse_mode?: "HTML" }, isExact: boolean) {
    const request = (id: string) =>
      bot.client(
        "sendMessage",
        {
          ...content,
          ...payloadOf(post, id, isExact),
          link_preview_options: { is_disabled: true },
        },
        signal,
      );
    const follow = () => bot.chats.follow(addressOf(recipient).chatId, request);

    return messageIdOf(await withRetry(follow, { maxWaitMs: bot.maxWaitMs, signal }));
  }

  try {
    return await attempt({ text: pieceHtml(piece), parse_mode: "HTML" }, piece.showsWholeExhibit);
  } catch (error) {
    if (!isAboutFormatting(error)) {
      throw error;
    }

    // Telegram trims and links plain text, so it does not show an exhibit to the character.
    const id = await attempt({ text: withoutMentions(plainTextOf(piece)) }, false);

    post.addNote(`Note: a part was sent as plain text; use simpler formatting. ${error.message}`);

    return id;
  }
}

/** Tries once, and gives nothing if that fails. A chart with no caption arrives without a sound. */
async function postChart(
  post: Post,
  png: Uint8Array,
  caption?: Piece,
): Promise<string | undefined> {
  const { bot, recipient, signal } = post;
  const timeout = AbortSignal.timeout(CHART_TIMEOUT_MS);
  const content = caption
    ? { caption: pieceHtml(caption), parse_mode: "HTML" as const, show_caption_above_media: true }
    : { disable_notification: true };

  const request = (id: string) =>
    bot.client(
      "sendPhoto",
      { ...content, ...payloadOf(post, id, false), photo: new InputFile(png, "chart.png") },
      signal ? AbortSignal.any([signal, timeout]) : timeout,
    );

  try {
    return messageIdOf(await bot.chats.follow(addressOf(recipient).chatId, request));
  } catch (error) {
    post.addNote(missingChartNote(error));

    return undefined;
  }
}

function isAboutFormatting(error: unknown): error is SendError {
  return (
    error instanceof SendError &&
    error.answer.status === 400 &&
    !WRONG_DESTINATION.test(error.message)
  );
}

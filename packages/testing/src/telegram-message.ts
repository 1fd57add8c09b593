import { demand } from "./fake-service.js";
import { type Entity, parseTelegramHtml } from "./telegram-html.js";

const MAX_TEXT_UNITS = 4096;
const MAX_CAPTION_UNITS = 1024;
const MAX_MARKUP_BYTES = 9500;
const MAX_ENTITIES = 100;
const MAX_BUTTONS = 100;

export interface TelegramButton {
  label: string;
  data: string;
}

export interface TelegramMessage {
  id: number;
  /** As it was addressed: a number's digits, or `@name`. */
  chatId: string;
  threadId?: number;
  replyTo?: number;
  /** What the reader sees. */
  text: string;
  /** Absent when the message was sent as plain text. */
  html?: string;
  entities: Entity[];
  /** Whom Telegram would notify. */
  mentions: string[];
  /** All rows, in reading order. */
  buttons: TelegramButton[];
  showsLinkPreview: boolean;
  /** Of a photo, whose caption is `text`. */
  png?: Buffer;
  isSilent: boolean;
}

interface SendMessage {
  chat_id?: string | number;
  text?: string;
  parse_mode?: string;
  disable_notification?: boolean;
  message_thread_id?: number;
  link_preview_options?: { is_disabled?: boolean };
  reply_parameters?: { message_id: number };
  reply_markup?: { inline_keyboard: { text: string; callback_data?: string }[][] };
}

/** Reads a `sendMessage` body. What Telegram would silently mangle is refused here. */
export function readMessage(id: number, body: SendMessage, png?: Buffer): TelegramMessage {
  const { text: source = "", parse_mode: mode } = body;

  demand(body.message_thread_id !== 1, "Bad Request: message thread not found");
  demand(mode === undefined || mode === "HTML", "Bad Request: unsupported parse_mode");
  demand(!/\p{Cs}/u.test(source), "Bad Request: text must be encoded in UTF-8");
  demand(!/(?![\n\t])\p{Cc}/u.test(source), "Bad Request: text holds a control character");

  const { text, entities } = mode ? parseTelegramHtml(source) : { text: source, entities: [] };

  demand(png || /[^\s\u200B-\u200F\u2800]/.test(text), "Bad Request: message text is empty");
  demand(text.length <= MAX_TEXT_UNITS, "Bad Request: message is too long");
  demand(!png || text.length <= MAX_CAPTION_UNITS, "Bad Request: message caption is too long");
  demand(entities.length <= MAX_ENTITIES, "Bad Request: too many entities");
  demand(!mode || Buffer.byteLength(source) <= MAX_MARKUP_BYTES, "Bad Request: ENTITIES_TOO_LONG");

  return {
    id,
    chatId: String(body.chat_id),
    threadId: body.message_thread_id,
    replyTo: body.reply_parameters?.message_id,
    text: text.trim(),
    html: mode && source,
    entities,
    mentions: mentionsIn(text, entities),
    buttons: buttonsOf(body),
    showsLinkPreview: !png && !body.link_preview_options?.is_disabled,
    png,
    isSilent: body.disable_notification === true,
  };
}

/** Reads a `sendPhoto` form, in which whatever is not text is JSON. */
export function readPhoto(id: number, form: Record<string, unknown>): TelegramMessage {
  const png = form[String(form.photo).replace("attach://", "")];
  const json = (name: string) => (name in form ? JSON.parse(String(form[name])) : undefined);

  demand(
    Buffer.isBuffer(png) && png.toString("latin1", 1, 4) === "PNG",
    "Bad Request: IMAGE_PROCESS_FAILED",
  );

  const body = {
    chat_id: String(form.chat_id),
    text: form.caption as string | undefined,
    parse_mode: form.parse_mode as string | undefined,
    message_thread_id: json("message_thread_id"),
    disable_notification: json("disable_notification"),
    reply_parameters: json("reply_parameters"),
    reply_markup: json("reply_markup"),
  };

  return readMessage(id, body, png);
}

function mentionsIn(text: string, entities: Entity[]): string[] {
  const shields = entities.filter((entity) => ["a", "code", "pre"].includes(entity.tag));
  const isShielded = (at: number) =>
    shields.some((shield) => shield.offset <= at && at < shield.offset + shield.text.length);

  const byName = [...text.matchAll(/(?<![\p{L}\p{N}_])@\w{2,}/gu)]
    .filter((match) => !isShielded(match.index))
    .map(([name]) => name);
  const byLink = entities.flatMap(({ href }) => (href?.startsWith("tg:") ? [href] : []));

  return [...byName, ...byLink];
}

function buttonsOf({ reply_markup: markup }: SendMessage): TelegramButton[] {
  const buttons = markup?.inline_keyboard.flat() ?? [];

  demand(buttons.length <= MAX_BUTTONS, "Bad Request: reply markup is too long");

  return buttons.map(({ text: label, callback_data: data = "" }) => {
    demand(label, "Bad Request: a button has no text");
    demand(data && Buffer.byteLength(data) <= 64, "Bad Request: BUTTON_DATA_INVALID");

    return { label, data };
  });
}

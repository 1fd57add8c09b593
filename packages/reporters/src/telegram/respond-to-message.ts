import type { Message, UserFromGetMe } from "grammy/types";
import { pause } from "../delivery/retry.js";
import { layOut } from "../layout/lay-out.js";
import type { Incoming, ListenOptions } from "../reporter.js";
import type { Bot } from "./bot.js";
import { addressOf, messageIdOf, recipientOf } from "./chats.js";
import { TELEGRAM_LIMITS } from "./html.js";
import { answerOf, mayAct, reply } from "./respond.js";

const COMMAND = /^\/(\w+)(?:@(\w+))?(?:\s+|$)(.*)$/s;

/** With more words, it is a question that starts with a route. */
const MENTIONED_COMMAND = /^@(\w+)[,:]? +(\/\w+(?: +\S+)?)$/;

/** Telegram shows "typing" for five seconds at a time. */
const TYPING_EVERY_MS = 4000;

/** Telegram keeps messages for a day. One that waited this long may no longer be meant. */
const MAX_WAITED_MS = 10 * 60_000;

/** Resolves when a command has been answered, or the answer to a question has been begun. */
export async function respondToMessage(
  bot: Bot,
  message: Message,
  options: ListenOptions,
  listeningSince: number,
): Promise<void> {
  const { onCommand, onMessage, keepMessage, signal } = options;
  const { from, chat } = message;
  const text = (message.text ?? message.caption ?? "").trim();

  // A forwarded message is somebody else's words.
  if (!text || !from || message.forward_origin || !(await mayAct(bot, from, chat, signal))) {
    return;
  }

  const [, mentioned, rest = text] = MENTIONED_COMMAND.exec(text) ?? [];
  const [, name, addressee = mentioned, argument = ""] = COMMAND.exec(rest) ?? [];
  const parent = parentOf(message);

  const incoming: Omit<Incoming, "text"> = {
    by: String(from.id),
    recipient: recipientOf(message),
    messageId: messageIdOf(message),
    replyTo: parent && messageIdOf(parent),
    isStale: message.date * 1000 < listeningSince - MAX_WAITED_MS,
  };

  async function answer(handle: () => Promise<string | undefined>): Promise<void> {
    const markdown = await answerOf(handle);

    if (markdown !== undefined) {
      await reply(bot, message, layOut({ markdown }, TELEGRAM_LIMITS), signal);
    }
  }

  if (name) {
    if (!addressee || mentionOf(await bot.identity(signal)).test(`@${addressee}`)) {
      const mayBeOthers = chat.type !== "private" && !addressee;

      await answer(() =>
        onCommand({ ...incoming, name: name.toLowerCase(), text: argument, mayBeOthers }),
      );
    }

    return;
  }

  const question =
    chat.type === "private" ? text : saidTo(await bot.identity(signal), text, parent);

  if (onMessage && question !== undefined) {
    const asked = { ...incoming, text: question };
    const ask = () => onMessage(asked);

    await keepMessage?.(asked).catch(() => {});
    answer(() => whileTyping(bot, incoming.recipient, signal, ask)).catch(() => {});
  }
}

/** In a topic, a message that replies to nothing has the topic's creation as its parent. */
function parentOf({ reply_to_message: parent }: Message): Message | undefined {
  return parent?.forum_topic_created ? undefined : parent;
}

function mentionOf({ username }: UserFromGetMe): RegExp {
  return new RegExp(`(?<!\\w)@${username}\\b[,:]? ?`, "i");
}

/** In a group, only a reply to the bot or a mention of it is meant for it. */
function saidTo(me: UserFromGetMe, text: string, parent: Message | undefined): string | undefined {
  const mention = mentionOf(me);

  return parent?.from?.id === me.id || mention.test(text)
    ? text.replace(mention, "").trim()
    : undefined;
}

async function whileTyping<Result>(
  { client }: Bot,
  recipient: string,
  stop: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  const { chatId, threadId } = addressOf(recipient);
  const action = { chat_id: chatId, message_thread_id: threadId, action: "typing" as const };
  const done = new AbortController();
  const signal = AbortSignal.any([stop, done.signal]);

  async function keepTyping(): Promise<void> {
    while (!signal.aborted) {
      await client("sendChatAction", action, signal).catch(() => {});
      await pause(TYPING_EVERY_MS, signal);
    }
  }

  void keepTyping();

  try {
    return await work();
  } finally {
    done.abort();
  }
}

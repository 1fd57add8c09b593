import type { CallbackQuery, Chat, User } from "grammy/types";
import { pause } from "../delivery/retry.js";
import { type Layout, layOutText } from "../layout/lay-out.js";
import type { ListenOptions } from "../reporter.js";
import { printable } from "../text.js";
import type { Bot } from "./bot.js";
import { messageIdOf, type Origin, recipientOf } from "./chats.js";
import { TELEGRAM_LIMITS } from "./html.js";
import { sendLayout } from "./send.js";

/** How long a press shows its spinner, and holds up later updates, before it is left to finish. */
const PATIENCE_MS = 3000;

const MAX_POPUP_CHARS = 200;

/** A longer answer stays until it is dismissed. */
const MAX_TOAST_CHARS = 40;

/** The answer pops up if it can. A long or late one, or one to an old press, is a reply. */
export async function respondToPress(
  bot: Bot,
  query: CallbackQuery,
  { onPress, signal }: ListenOptions,
) {
  const { id, from, data, message } = query;

  const popUp = (text?: string) => {
    const stays = (text?.length ?? 0) > MAX_TOAST_CHARS;

    return bot
      .client("answerCallbackQuery", { callback_query_id: id, text, show_alert: stays }, signal)
      .then(
        () => true,
        () => false,
      );
  };

  if (!message || data === undefined || !(await mayAct(bot, from, message.chat, signal))) {
    await popUp(`Nothing was done: you are not an approver in this chat. Your id is ${from.id}.`);

    return;
  }

  const answer = answerOf(() => onPress({ data, by: String(from.id) }));
  const prompt = await withinPatience(answer, signal);
  const popup = prompt === undefined ? undefined : printable(prompt);

  if (popup === undefined || popup.length > MAX_POPUP_CHARS) {
    await popUp();
  } else if (await popUp(popup)) {
    return;
  }

  await reply(bot, message, layOutText(await answer, TELEGRAM_LIMITS), signal);
}

export async function mayAct(
  { approvers, chats }: Bot,
  user: User,
  chat: Chat,
  signal: AbortSignal,
) {
  const isApprover =
    approvers.length > 0
      ? approvers.includes(String(user.id))
      : chat.type === "private" && chat.id === user.id;

  // After a restart, a configured group may live on as a supergroup that is not known yet.
  if (isApprover && chat.type === "supergroup" && !chats.includes(chat)) {
    await chats.findMigrations(signal);
  }

  return isApprover && chats.includes(chat);
}

/** A handler's error is not shown in the chat: nothing says that it is free of secrets. */
export async function answerOf<Answer>(handle: () => Promise<Answer>): Promise<Answer | string> {
  try {
    return await handle();
  } catch {
    return "That ended in an error, and may not have taken effect. Check on the server.";
  }
}

export async function reply(bot: Bot, origin: Origin, layout: Layout, signal: AbortSignal) {
  const recipient = recipientOf(origin);
  const replyTo = { [recipient]: messageIdOf(origin) };

  await sendLayout(bot, layout, { recipients: [recipient] }, { replyTo, signal });
}

/** The result, or nothing if it takes too long or `signal` aborts. The work itself goes on. */
export async function withinPatience<Result>(work: Promise<Result>, signal: AbortSignal) {
  const settled = new AbortController();
  const patience = pause(PATIENCE_MS, AbortSignal.any([signal, settled.signal]));

  try {
    return await Promise.race([work, patience.then(() => undefined)]);
  } finally {
    settled.abort();
  }
}

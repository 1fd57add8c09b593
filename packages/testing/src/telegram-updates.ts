import { demand } from "./fake-service.js";
import type { TelegramMessage } from "./telegram-message.js";

export const BOT = { id: 123456, is_bot: true, first_name: "Watch", username: "watch_test_bot" };

const MAX_POPUP_CHARS = 200;

export interface Sender {
  /** The user's id. Default: the chat's id, as in a private chat. */
  from?: number;
  chatId?: string | number;
}

export interface Speaker extends Sender {
  threadId?: number;
  /** A message of the bot's, unless `from` names a user. */
  replyTo?: { id: number; from?: number };
  /** How long ago it was written. */
  ageSeconds?: number;
}

export interface Press extends Sender {
  /** Too old for a popup, like one made while nobody listened. */
  stale?: boolean;
}

export interface TelegramAnswer {
  text: string;
  shownAs: "popup" | "reply";
}

/** A positive id is a private chat, `-100…` a supergroup, and `@name` a channel. */
export function chatOf(chatId: string | number) {
  const name = String(chatId);

  if (name.startsWith("@")) {
    return { id: -1009999999999, type: "channel", username: name.slice(1) };
  }

  if (name.startsWith("-100")) {
    return { id: Number(name), type: "supergroup", is_forum: true };
  }

  return { id: Number(name), type: name.startsWith("-") ? "group" : "private" };
}

interface Question {
  messageId: number;
  queryId?: string;
  resolve(answer: string): void;
}

/** What users do, as `getUpdates` hands it out, and what the bot says back. */
export class Updates {
  readonly answers: TelegramAnswer[] = [];

  private pending: { update_id: number }[] = [];
  private questions: Question[] = [];
  private readonly openQueries = new Set<string>();
  private nextId = 1;
  private endPoll: ((outcome: "done" | "conflict") => void) | undefined;

  press(data: string, target: Partial<TelegramMessage>, { stale, ...sender }: Press) {
    const queryId = String(this.nextId);
    const { from, ...message } = envelope(target.id ?? 1, target.threadId, sender);

    if (!stale) {
      this.openQueries.add(queryId);
    }

    const query = { id: queryId, from, chat_instance: "1", data, message };

    return this.ask({ callback_query: query }, { messageId: message.message_id, queryId });
  }

  say(text: string, messageId: number, { threadId, replyTo, ageSeconds = 0, ...sender }: Speaker) {
    const { date, ...message } = envelope(messageId, threadId, sender);

    // In a topic, a message that replies to nothing replies to the topic's creation.
    const topic = threadId && { message_id: threadId, from: BOT, forum_topic_created: {} };
    const parent = replyTo
      ? { message_id: replyTo.id, from: replyTo.from ? { id: replyTo.from } : BOT }
      : topic;
    const reply = parent && { reply_to_message: { ...parent, chat: message.chat, date } };

    return this.ask(
      { message: { ...message, ...reply, date: date - ageSeconds, text } },
      { messageId },
    );
  }

  /** A newer poll ends the older one with a conflict. */
  async poll(offset: number, limit: number, waitMs: number, gone: AbortSignal) {
    this.endPoll?.("conflict");
    this.pending = this.pending.filter((update) => update.update_id >= offset);

    if (this.pending.length > 0) {
      return this.pending.slice(0, limit);
    }

    const outcome = await new Promise((resolve) => {
      this.endPoll = resolve;
      setTimeout(resolve, waitMs).unref();
      gone.addEventListener("abort", resolve);
    });

    return outcome === "conflict" ? "conflict" : this.pending.slice(0, limit);
  }

  /** False for a query that is stale or already answered. */
  popUp(queryId: string, text = ""): boolean {
    demand(text.length <= MAX_POPUP_CHARS, "Bad Request: MESSAGE_TOO_LONG");

    const isOpen = this.openQueries.delete(queryId);

    if (isOpen && text) {
      this.settle({ text, shownAs: "popup" }, (question) => question.queryId === queryId);
    }

    return isOpen;
  }

  reply({ text, replyTo }: TelegramMessage): void {
    this.settle({ text, shownAs: "reply" }, (question) => question.messageId === replyTo);
  }

  private ask(update: object, question: Omit<Question, "resolve">): Promise<string> {
    this.pending.push({ update_id: this.nextId++, ...update });
    this.endPoll?.("done");

    return new Promise((resolve) => this.questions.push({ ...question, resolve }));
  }

  private settle(answer: TelegramAnswer, isAnswered: (question: Question) => boolean): void {
    const question = this.questions.find(isAnswered);

    this.answers.push(answer);
    this.questions = this.questions.filter((other) => other !== question);
    question?.resolve(answer.text);
  }
}

function envelope(messageId: number, threadId: number | undefined, { from, chatId = 0 }: Sender) {
  return {
    message_id: messageId,
    date: Math.floor(Date.now() / 1000),
    chat: chatOf(chatId),
    from: { id: from ?? Number(chatId), is_bot: false, first_name: "Owner" },
    ...(threadId && { message_thread_id: threadId, is_topic_message: true }),
  };
}

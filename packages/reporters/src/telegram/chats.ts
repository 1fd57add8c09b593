import type { Message } from "grammy/types";
import { SendError } from "../delivery/send-error.js";
import type { Client } from "./client.js";

/** Links call a forum's General topic 1, but the Bot API refuses that as a thread id. */
const GENERAL_TOPIC = 1;

export interface Address {
  /** A numeric id, or `@name` for a public channel. */
  chatId: string;
  threadId?: number;
}

export function parseRecipient(recipient: string): Address | undefined {
  const [, chatId, threadId] = /^(-?\d+|@\w+)(?::(\d{1,10}))?$/.exec(recipient) ?? [];

  const topic = Number(threadId ?? GENERAL_TOPIC);

  return chatId ? { chatId, threadId: topic === GENERAL_TOPIC ? undefined : topic } : undefined;
}

export type Origin = Pick<
  Message,
  "message_id" | "chat" | "message_thread_id" | "is_topic_message"
>;

/** The chat, and the topic, that a message is in. */
export function recipientOf({ chat, is_topic_message, message_thread_id }: Origin): string {
  return is_topic_message ? `${chat.id}:${message_thread_id}` : String(chat.id);
}

/** Telegram numbers the messages of each chat apart, so an id names the chat too. */
export function messageIdOf({ chat, message_id }: Partial<Origin>): string {
  // A relay's receipt may leave the chat out. The message was sent all the same.
  return `${chat?.id}/${message_id}`;
}

/** Telegram's number for a message, unless its group has since become another chat. */
export function numberOf(messageId: string, chatId: string): number | undefined {
  const [chat, number] = messageId.split("/");

  return chat === chatId || chatId.startsWith("@") ? Number(number) : undefined;
}

/** A malformed recipient fails alone, like one that Telegram does not know. */
export function addressOf(recipient: string): Address {
  const address = parseRecipient(recipient);

  if (!address) {
    throw new SendError("A Telegram recipient is chat_id, chat_id:thread_id or @channel", {
      status: 400,
    });
  }

  return address;
}

/** The configured chats. A group gets a new id when it becomes a supergroup; this follows it. */
export class Chats {
  private readonly configured: string[];
  private readonly migrations = new Map<string, string>();

  constructor(
    private readonly client: Client,
    recipients: readonly string[],
  ) {
    this.configured = recipients.flatMap((recipient) => parseRecipient(recipient)?.chatId ?? []);
  }

  currentId(chatId: string): string {
    return this.migrations.get(chatId) ?? chatId;
  }

  /** Makes the request, and makes it again if the chat turns out to have moved. */
  async follow<Result>(chatId: string, request: (id: string) => Promise<Result>): Promise<Result> {
    try {
      return await request(this.currentId(chatId));
    } catch (error) {
      if (!(error instanceof SendError) || error.answer.migratedTo === undefined) {
        throw error;
      }

      this.migrations.set(chatId, String(error.answer.migratedTo));

      return request(this.currentId(chatId));
    }
  }

  includes(chat: { id: number; username?: string }): boolean {
    const names = [String(chat.id), chat.username && `@${chat.username.toLowerCase()}`];

    return this.configured.some((chatId) => names.includes(this.currentId(chatId).toLowerCase()));
  }

  /** Telegram tells of a move only to a bot that writes, so this shows "typing" for a moment. */
  async findMigrations(signal: AbortSignal): Promise<void> {
    const groups = this.configured.filter((chatId) =>
      /^-(?!100\d{10})/.test(this.currentId(chatId)),
    );

    await Promise.allSettled(
      groups.map((chatId) =>
        this.follow(chatId, (id) =>
          this.client("sendChatAction", { chat_id: id, action: "typing" }, signal),
        ),
      ),
    );
  }
}
